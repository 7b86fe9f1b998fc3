//! Reruns the experiments of Chen et al. (2020) and Raynaut et al. (2016), beside the published figures.
//!
//! Every algorithm comes from metakin's libraries. A study only makes data, and tabulates.

mod artificial;
mod findings;
mod goodness;
mod journal;
mod landmarkers;
mod layouts;
mod meta_dataset;
mod r_squared;
mod real;
mod seeds;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use metakin_core::base::Runtime;
use metakin_knowledge::Source;

#[derive(Clone, Copy, ValueEnum)]
enum Study {
    /// How much of each complexity measure the β-frequencies explain (Chen et al., section 3.3)
    RSquared,
    /// allNN on grids that the learners label (sections 4.3.1 and 5.1)
    Artificial,
    /// allNN on binary tasks from the UCI datasets (sections 4.3.2 and 5.2); needs --corpus
    Real,
    /// What (a, β), other meta-learners and more learners change (section 7); needs --corpus
    Landmarkers,
    /// The goodness of the three distances (Raynaut et al., Table 1)
    Goodness,
    /// The default selector under four seeds of its trial runs; needs --corpus
    Seeds,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Reruns one of the papers' experiments, and shows its results beside the published ones.
#[derive(Parser)]
#[command(version)]
struct Options {
    study: Study,
    /// A small version, to see that it runs
    #[arg(long)]
    quick: bool,
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How to write the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// The number of threads; 0 is one for each core
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// The manifest, or folder, of the tables behind the shipped knowledge base
    #[arg(long, value_name = "PATH")]
    corpus: Option<PathBuf>,
    /// For `goodness`: a folder with the authors' accuracy.csv and metafeatures.csv
    #[arg(long, value_name = "FOLDER")]
    authors: Option<PathBuf>,
    /// Where finished work is kept, so that a full study resumes; delete it to start afresh
    #[arg(long, value_name = "FOLDER", default_value = "metakin-journals")]
    journals: PathBuf,
}

impl Options {
    fn size<T>(&self, full: T, quick: T) -> T {
        if self.quick { quick } else { full }
    }

    /// The corpus's tables; with `--quick`, every ninth.
    fn corpus(&self) -> Result<Vec<Source>> {
        let path =
            self.corpus.as_ref().context("this study needs the tables; name their manifest with --corpus")?;
        Ok(metakin_knowledge::sources(path, &Default::default())?
            .into_iter()
            .step_by(self.size(1, 9))
            .collect())
    }
}

fn run(options: &Options) -> Result<()> {
    let last_line = Mutex::new(Instant::now());
    let runtime = Runtime::new(options.threads).observed_by(move |stage, done, total| {
        if let Some(mut last) = last_line.lock().ok().filter(|last| last.elapsed() > Duration::from_secs(5)) {
            *last = Instant::now();
            writeln!(std::io::stderr(), "{stage}: {done} of {total}").ok();
        }
    });
    let findings = runtime.run(|| match options.study {
        Study::RSquared => r_squared::run(options),
        Study::Artificial => artificial::run(options),
        Study::Real => real::run(options),
        Study::Landmarkers => landmarkers::run(options),
        Study::Goodness => goodness::run(options),
        Study::Seeds => seeds::run(options),
    })??;
    let text = match options.format {
        Format::Text => findings.text(),
        Format::Json => serde_json::to_string_pretty(&findings.json())?,
    };
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    run(&Options::parse())
        .map_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
