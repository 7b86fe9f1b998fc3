//! `completions`: a script that lets a shell complete commands and flags.

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::{Value, json};

use super::Answered;
use crate::arguments::Arguments;
use crate::output::{Answer, Rows, one_row};

#[derive(clap::Args)]
pub(crate) struct Flags {
    shell: Shell,
}

struct Script(String);

impl Flags {
    pub(super) fn run(&self) -> Answered {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "metakin", &mut script);
        Ok(Box::new(Script(String::from_utf8(script)?)))
    }
}

impl Answer for Script {
    fn text(&self) -> String {
        self.0.clone()
    }

    fn json(&self) -> Value {
        json!({"script": self.0})
    }

    fn rows(&self) -> Rows<'_> {
        one_row(self.json())
    }
}
