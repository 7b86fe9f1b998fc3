//! `report`: all of it, with plots, on one page.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{About, Answered, recommend};
use crate::output::{Answer, Rows, one_row, write_whole};
use crate::session::Session;

#[derive(clap::Args)]
#[group(id = "report")]
pub(crate) struct Flags {
    /// The page to write
    #[arg(long, short, value_name = "PAGE.html")]
    output: PathBuf,
    #[command(flatten)]
    advice: recommend::Flags,
}

impl Flags {
    pub(super) fn run(&self, session: &Session) -> Answered {
        let inputs = self.advice.inputs();
        crate::output::check_destination(&self.output, &inputs)?;
        let (loaded, experience, recommendation) = self.advice.advise(session)?;
        let (name, headline) =
            (metakin_read::dataset_name(inputs[0]), About::new(&loaded.prepared.task, ()).headline);
        let page =
            crate::report::page([name, headline], &loaded, &experience, &recommendation, session.seed)?;
        write_whole(&self.output, &page, &inputs)?;
        Ok(Box::new(Written {
            path: self.output.display().to_string(),
            verdict: recommend::verdict(&recommendation),
        }))
    }
}

struct Written {
    path: String,
    verdict: String,
}

impl Answer for Written {
    fn text(&self) -> String {
        format!("{}\nWrote {}.", self.verdict, self.path)
    }

    fn json(&self) -> Value {
        json!({"output": self.path, "verdict": self.verdict})
    }

    fn rows(&self) -> Rows<'_> {
        one_row(self.json())
    }
}
