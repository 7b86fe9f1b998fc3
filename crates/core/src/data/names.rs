//! What a column's name says of its numbers: whether they measure things or label them.

/// What rows come from, or are about.
pub(crate) const SOURCES: [&str; 36] = [
    "patient",
    "subject",
    "subj",
    "participant",
    "respondent",
    "person",
    "individual",
    "student",
    "speaker",
    "writer",
    "player",
    "driver",
    "employee",
    "animal",
    "mouse",
    "user",
    "customer",
    "client",
    "account",
    "household",
    "device",
    "sensor",
    "machine",
    "session",
    "batch",
    "hospital",
    "school",
    "site",
    "station",
    "store",
    "shop",
    "branch",
    "firm",
    "company",
    "sku",
    "group",
];

/// Further things that get numbers.
const THINGS: [&str; 27] = [
    "order",
    "invoice",
    "policy",
    "claim",
    "ticket",
    "case",
    "record",
    "transaction",
    "receipt",
    "booking",
    "contract",
    "serial",
    "phone",
    "card",
    "member",
    "product",
    "item",
    "part",
    "article",
    "vendor",
    "supplier",
    "loan",
    "flight",
    "reference",
    "ref",
    "code",
    "sample",
];

/// What a quantity that is called a number may be named after.
const QUANTITIES: [&str; 40] = [
    "reynolds",
    "mach",
    "prandtl",
    "nusselt",
    "rayleigh",
    "grashof",
    "froude",
    "weber",
    "strouhal",
    "peclet",
    "schmidt",
    "sherwood",
    "knudsen",
    "biot",
    "stokes",
    "taylor",
    "dean",
    "rossby",
    "richardson",
    "abbe",
    "atomic",
    "mass",
    "neutron",
    "proton",
    "octane",
    "cetane",
    "acid",
    "iodine",
    "wave",
    "copy",
    "sunspot",
    "particle",
    "colony",
    "cell",
    "total",
    "average",
    "mean",
    "max",
    "count",
    "population",
];

fn with_words<T>(name: &str, judge: impl FnOnce(&[&str]) -> T) -> T {
    judge(&Vec::from_iter(words_of(name).iter().map(String::as_str)))
}

fn is_thing(word: &str) -> bool {
    SOURCES.contains(&word) || THINGS.contains(&word)
}

/// Whether the name is like `store_id`, `zip`, `product_code` or `branch_no`, and unlike `week_id` or `floor_number`.
pub fn labels_things(name: &str) -> bool {
    const LAST: [&str; 12] =
        ["id", "identifier", "code", "key", "sku", "zip", "zipcode", "postcode", "plz", "fips", "ean", "upc"];
    const TIMES: [&str; 9] = ["date", "time", "year", "quarter", "month", "week", "day", "hour", "period"];
    with_words(name, |words| match *words {
        _ if words.iter().any(|word| TIMES.contains(word)) => false,
        [.., thing, "no" | "nr" | "nbr" | "number"] | ["id", thing] => is_thing(thing),
        [.., last] => LAST.contains(&last) || last.strip_suffix("id").is_some_and(is_thing),
        [] => false,
    })
}

/// Whether the name is empty or like `id`, `row_number`, `PassengerId` or `Unnamed: 0`.
pub(crate) fn is_id_like(name: &str) -> bool {
    const ANYWHERE: [&str; 9] =
        ["id", "uuid", "guid", "idx", "identifier", "unnamed", "rowid", "rownames", "userid"];
    const ALONE: [&str; 7] = ["index", "row", "row index", "row names", "obs", "serial", "index level 0"];
    with_words(name, |words| {
        matches!(
            words,
            [] | ["num" | "number"] | ["row", "num" | "number"] | [.., "no" | "nr" | "key" | "code"]
        ) || matches!(words, [.., thing, "num" | "number"] if is_thing(thing) && !QUANTITIES.contains(&words[0]))
            || words.iter().any(|word| ANYWHERE.contains(word))
            || ALONE.contains(&&*words.join(" "))
    })
}

/// Whether the name ends in "number", and is not that of a quantity such as `reynolds_number`.
pub(crate) fn may_number_things(name: &str) -> bool {
    with_words(name, |words| {
        matches!(words, [.., "num" | "number"]) && !words.iter().any(|word| QUANTITIES.contains(word))
    })
}

/// The words of a name such as `arrivalDate` or `row_number`, in lower case.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = letter.is_lowercase();
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_suggest_an_identifier() {
        for name in
            ["", "#", "ID", "PassengerId", "user_id", "Unnamed: 0", "Sample code number", "__index_level_0__"]
        {
            assert!(is_id_like(name), "{name}");
        }
        for name in ["acid", "width", "paid", "mass index", "number of rooms", "income", "mach_number"] {
            assert!(!is_id_like(name), "{name}");
        }
    }

    #[test]
    fn names_of_numbers_that_label_things() {
        for name in ["store_id", "StoreID", "storeid", "zip", "product code", "branch_no", "id_customer"] {
            assert!(labels_things(name), "{name}");
        }
        for name in ["week_id", "floor_number", "id_01", "acid", "lines of code per file", "store"] {
            assert!(!labels_things(name), "{name}");
        }
    }
}
