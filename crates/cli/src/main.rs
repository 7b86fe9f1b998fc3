//! The `metakin` command.

fn main() -> std::process::ExitCode {
    metakin_cli::run(std::env::args_os()).into()
}
