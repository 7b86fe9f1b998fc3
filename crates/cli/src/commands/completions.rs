//! `completions`: a script that lets a shell complete commands and flags.

use clap_complete::Shell;
use metakin_api::Tabular;
use metakin_api::tabular::{Rows, one_row};

use crate::output::Context;
use crate::text::Text;

#[derive(clap::Args)]
pub(crate) struct Flags {
    shell: Shell,
}

impl Flags {
    pub(super) fn run(self, mut program: clap::Command, context: &Context<'_>) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "metakin", &mut script);
        context.print(&Completions { script: String::from_utf8(script)? })
    }
}

#[derive(serde::Serialize)]
struct Completions {
    script: String,
}

impl Text for Completions {
    fn text(&self) -> String {
        self.script.clone()
    }
}

impl Tabular for Completions {
    fn rows(&self) -> Rows<'_> {
        one_row(self)
    }
}
