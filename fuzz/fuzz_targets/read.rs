//! Any bytes give a task or an error, never a panic. `READER` names the reader to steer towards. Delimited text must read
//! the same whether threads split it or not.

#![no_main]

use std::io::Read;
use std::sync::LazyLock;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").unwrap_or("csv".to_owned()));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let opening: &[u8] = match &**READER {
        "arff" => b"@relation r\n",
        "libsvm" => b"1 1:2\n",
        _ => b"",
    };
    let mut options = metakin_read::Options::default();
    options.limits.max_cells = 1_000_000;
    options.limits.max_line_bytes = 100_000;
    let read = |options: &_| metakin_read::load_from(opening.chain(bytes), &format!("table.{}", *READER), options);
    if let (Ok(in_parallel), "csv") = (read(&options), &**READER) {
        // While a line is still to be skipped, rows are read one by one.
        options.skip_rows = vec![1 << 30..=1 << 30];
        if let Ok(one_by_one) = read(&options) {
            assert_eq!(format!("{:?}", in_parallel.prepared), format!("{:?}", one_by_one.prepared));
        }
    }
});
