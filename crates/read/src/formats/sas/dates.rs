//! Which of SAS's formats show a number as a date or a time.

use crate::formats::labels::DAYS_FROM_1960;

pub(super) const DATES: (f64, f64) = (1.0, -DAYS_FROM_1960);
pub(super) const MOMENTS: (f64, f64) = (86_400.0, -DAYS_FROM_1960);
pub(super) const TIMES: (f64, f64) = (86_400.0, 0.0);

/// For such a format: how many of its units make a day, and the day of its zero. Models of format 1 knew only the
/// commonest.
///
/// Whole names count, since a user's format, such as `TIMEPT`, may start like one of SAS's own.
pub(super) fn scale(format: &str, is_for_format_1: bool) -> Option<(f64, f64)> {
    let format = format.trim().to_uppercase();
    let name = format.trim_end_matches(|own: char| own.is_ascii_digit() || own == '.');
    // A last letter may choose the separator, as in `DDMMYYS`.
    let is_one_of = |stems: &[&str]| {
        stems
            .iter()
            .any(|stem| matches!(name.strip_prefix(stem), Some("" | "B" | "C" | "D" | "N" | "P" | "S")))
    };
    match name {
        "DATETIME" | "DATEAMPM" | "DTDATE" | "E8601DT" | "E8601DN" | "B8601DT" | "IS8601DT" => Some(MOMENTS),
        "DATE" | "E8601DA" | "B8601DA" | "IS8601DA" | "MONYY" | "WEEKDATE" | "WEEKDATX" | "WORDDATE" => {
            Some(DATES)
        }
        "TIME" | "TIMEAMPM" | "HHMM" | "TOD" | "E8601TM" => Some(TIMES),
        _ if is_one_of(&["DDMMYY", "MMDDYY", "YYMMDD"]) => Some(DATES),
        _ if is_for_format_1 => None,
        "DTMONYY" | "DTWKDATX" | "DTYEAR" | "DTYYQC" | "MDYAMPM" | "B8601DN" | "B8601DX" | "B8601DZ"
        | "B8601LX" | "E8601DX" | "E8601DZ" | "E8601LX" | "IS8601DN" | "IS8601DZ" | "EURDFDT" => {
            Some(MOMENTS)
        }
        "DAY" | "DOWNAME" | "JULDAY" | "JULIAN" | "MONNAME" | "MONTH" | "QTR" | "QTRR" | "WEEKDAY"
        | "WEEKU" | "WEEKV" | "WEEKW" | "WORDDATX" | "WORDDA" | "YEAR" | "YYMON" | "NENGO" | "MINGUO"
        | "HDATE" | "HEBDATE" | "PDJULG" | "PDJULI" | "YYWEEKU" | "YYWEEKV" | "YYWEEKW" => Some(DATES),
        "HOUR" | "MMSS" | "B8601TM" | "B8601TZ" | "B8601LZ" | "E8601TZ" | "E8601LZ" | "IS8601TM"
        | "NLTIME" => Some(TIMES),
        _ if name.starts_with("NLDATM") => Some(MOMENTS),
        _ if name.starts_with("NLDATE")
            || name.starts_with("EURDF")
            || is_one_of(&["MMYY", "YYMM", "YYQ", "YYQR"]) =>
        {
            Some(DATES)
        }
        _ => None,
    }
}
