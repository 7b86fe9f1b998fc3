//! The functions of `metakin`: from keywords to a request, and from its answer to a reply.

use metakin_api as api;
use metakin_api::describe::Summary;
use metakin_api::{Destination, Error, Target};
use pyo3::prelude::*;
use serde_json::json;

use crate::call::{Call, Reply};
use crate::errors::raise;
use crate::estimators;
use crate::keywords::exclusive;
use crate::reading::Reading;
use crate::tables::Table;

fn advice<'py>(table: Table<'py>, call: &mut Call<'py>) -> PyResult<api::recommend::Request> {
    let (input, measure) = call.validated_input(table)?;
    let (mut request, keywords) = (api::recommend::Request::new(input), &mut call.keywords);
    (request.race, request.selector) = (keywords.switch("race")?, keywords.optional("selector")?);
    request.measure = measure;
    keywords.set("t_test", &mut request.t_test)?;
    (request.knowledge, request.portfolio) = (keywords.path("knowledge")?, keywords.optional("portfolio")?);
    keywords.set("matching", &mut request.matching)?;
    (request.scale, request.seed) = (keywords.optional("scale")?, call.seed);
    Ok(request)
}

#[pyfunction]
pub(crate) fn recommend<'py>(table: Table<'py>, mut call: Call<'py>) -> PyResult<Bound<'py, PyAny>> {
    let mut request = advice(table, &mut call)?;
    request.estimators = estimators::take(&mut call.keywords)?;
    call.reply(|listener| {
        let answer = request.run(listener)?;
        let reply = Reply::of(&answer);
        Ok(Reply { columns: answer.task.features, recipe: answer.recipe, ..reply })
    })
}

#[pyfunction]
pub(crate) fn report<'py>(table: Table<'py>, mut call: Call<'py>) -> PyResult<Bound<'py, PyAny>> {
    let advice = advice(table, &mut call)?;
    let output = call.keywords.path("output")?;
    call.reply(move |listener| {
        let destination =
            output.as_ref().map(|path| Destination::new(path, &advice.files())?.check()).transpose()?;
        let report = api::report::Request::from(advice).run(listener)?;
        let html = metakin_cli::page::render(&report);
        destination.map_or(Ok(()), |destination| destination.write(html.as_bytes()))?;
        let verdict = metakin_cli::text::verdict(&report.advice.recommendation);
        let json = json!({"html": html, "verdict": verdict});
        let text = match output {
            Some(path) => metakin_cli::text::render(&metakin_cli::text::Written::new(&path, verdict)),
            None => verdict,
        };
        Ok(Reply { rows: vec![json.clone()], json, text, ..Reply::default() })
    })
}

#[pyfunction]
pub(crate) fn inspect<'py>(table: Table<'py>, mut call: Call<'py>) -> PyResult<Bound<'py, PyAny>> {
    let request = api::inspect::Request::new(call.input(table)?);
    call.reply(|listener| match request.input.path().filter(|path| api::model::is_model_file(path)) {
        Some(path) => Ok(Reply::of(&api::Model::load(path)?.inspect())),
        None => Ok(Reply::of(&request.run(listener)?)),
    })
}

#[pyfunction]
pub(crate) fn describe<'py>(
    tables: Vec<(String, Table<'py>)>,
    mut call: Call<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let (mut request, keywords) = (api::describe::Request::new([]), &mut call.keywords);
    let (mut reading, no_target) = (Reading::take(keywords)?, keywords.switch("no_target")?);
    exclusive(("no_target", no_target), ("target", reading.names_target()))?;
    if no_target {
        reading.options.target = Target::Absent;
    }
    (request.groups, request.features) = (keywords.list("groups")?, keywords.list("features")?);
    let (summaries, raw) = (keywords.list("summaries")?, keywords.switch("raw")?);
    exclusive(("raw", raw), ("summaries", !summaries.is_empty()))?;
    if raw || !summaries.is_empty() {
        request.summaries = if raw { vec![Summary::Raw] } else { summaries };
    }
    (request.bootstrap, request.timings) = (keywords.optional("bootstrap")?, keywords.switch("timings")?);
    keywords.set("max_rows", &mut request.max_rows)?;
    keywords.set("bins", &mut request.bins)?;
    keywords.set("scale", &mut request.scale)?;
    let columns = ("columns", keywords.switch("columns")?);
    exclusive(columns, ("groups", !request.groups.is_empty()))?;
    exclusive(columns, ("features", !request.features.is_empty()))?;
    exclusive(columns, ("bootstrap", request.bootstrap.is_some()))?;

    let inputs = tables.into_iter().map(|(name, table)| call.named_input(&name, table, reading.clone()));
    let inputs = inputs.collect::<PyResult<Vec<_>>>()?;
    if columns.1 {
        let [input] =
            inputs.try_into().map_err(|_| raise(Error::Usage("columns=True takes one table".to_owned())))?;
        let mut columns = api::describe::columns::Request::new(input);
        columns.scale = request.scale;
        return call.reply(|listener| Ok(Reply::of(&columns.run(listener)?)));
    }
    (request.inputs, request.seed) = (inputs, call.seed);
    call.reply(|listener| Ok(Reply::of(&request.run(listener)?)))
}

#[pyfunction]
pub(crate) fn hardness<'py>(table: Table<'py>, mut call: Call<'py>) -> PyResult<Bound<'py, PyAny>> {
    let (mut request, keywords) = (api::hardness::Request::new(call.input(table)?), &mut call.keywords);
    (request.suspects, request.neighbourhood) =
        (keywords.switch("suspects")?, keywords.switch("neighbourhood")?);
    keywords.set("scale", &mut request.scale)?;
    keywords.set("bins", &mut request.bins)?;
    keywords.set("top", &mut request.top)?;
    request.seed = call.seed;
    call.reply(|listener| Ok(Reply::of(&request.run(listener)?)))
}

#[pyfunction]
pub(crate) fn benchmark<'py>(table: Table<'py>, mut call: Call<'py>) -> PyResult<Bound<'py, PyAny>> {
    let (input, measure) = call.validated_input(table)?;
    let (mut request, keywords) = (api::benchmark::Request::new(input), &mut call.keywords);
    keywords.set("portfolio", &mut request.portfolio)?;
    (request.learners, request.max_rows) = (keywords.list("learners")?, keywords.optional("max_rows")?);
    (request.folds, request.repeats) = (keywords.optional("folds")?, keywords.optional("repeats")?);
    request.measure = measure;
    keywords.set("t_test", &mut request.t_test)?;
    (request.timings, request.seed) = (keywords.switch("timings")?, call.seed);
    request.estimators = estimators::take(keywords)?;
    if keywords.switch("predictions")? {
        return call.reply(|listener| Ok(Reply::of(&request.predictions(listener)?)));
    }
    call.reply(|listener| Ok(Reply::of(&request.run(listener)?)))
}

#[pyfunction]
pub(crate) fn similar<'py>(table: Table<'py>, mut call: Call<'py>) -> PyResult<Bound<'py, PyAny>> {
    let (input, measure) = call.scored_input(table)?;
    let (mut request, keywords) = (api::similar::Request::new(input), &mut call.keywords);
    keywords.set("top", &mut request.top)?;
    (request.measure, request.whole_families) = (measure, keywords.switch("whole_families")?);
    keywords.set("matching", &mut request.matching)?;
    (request.knowledge, request.portfolio) = (keywords.path("knowledge")?, keywords.optional("portfolio")?);
    (request.scale, request.seed) = (keywords.optional("scale")?, call.seed);
    call.reply(|listener| Ok(Reply::of(&request.run(listener)?)))
}

#[pyfunction]
pub(crate) fn compare<'py>(a: Table<'py>, b: Table<'py>, mut call: Call<'py>) -> PyResult<Bound<'py, PyAny>> {
    let (mut reading, no_target) = (Reading::take(&mut call.keywords)?, call.keywords.switch("no_target")?);
    exclusive(("no_target", no_target), ("target", reading.names_target()))?;
    if no_target {
        reading.options.target = api::Target::Absent;
    }
    let mut reading_b = reading.clone();
    reading_b.take_target("target_b", &mut call.keywords)?;
    let (a, b) = (call.named_input("<a>", a, reading)?, call.named_input("<b>", b, reading_b)?);
    let (mut request, keywords) = (api::compare::Request::new(a, b), &mut call.keywords);
    keywords.set("matching", &mut request.matching)?;
    (request.knowledge, request.portfolio) = (keywords.path("knowledge")?, keywords.optional("portfolio")?);
    (request.scale, request.seed) = (keywords.optional("scale")?, call.seed);
    call.reply(|listener| Ok(Reply::of(&request.run(listener)?)))
}

#[pyfunction]
pub(crate) fn evaluate(mut call: Call<'_>) -> PyResult<Bound<'_, PyAny>> {
    let (mut request, keywords) = (api::evaluate::Request::default(), &mut call.keywords);
    (request.selectors, request.seed) = (keywords.list("selector")?, call.seed);
    (request.folds, request.split) = (keywords.optional("folds")?, keywords.path("split")?);
    keywords.set("measure", &mut request.measure)?;
    keywords.set("t_test", &mut request.t_test)?;
    keywords.set("matching", &mut request.matching)?;
    (request.knowledge, request.portfolio) = (keywords.path("knowledge")?, keywords.optional("portfolio")?);
    request.task = keywords.optional("task")?;
    let (goodness, distances) = (keywords.switch("goodness")?, keywords.list("distance")?);
    exclusive(("goodness", goodness), ("selector", !request.selectors.is_empty()))?;
    if goodness {
        let mut goodness = api::evaluate::goodness::Request::default();
        (goodness.knowledge, goodness.portfolio, goodness.task) =
            (request.knowledge, request.portfolio, request.task);
        (goodness.measure, goodness.matching, goodness.distances) =
            (request.measure, request.matching, distances);
        return call.reply(|_| Ok(Reply::of(&goodness.run()?)));
    }
    if let Some(distance) = distances.first() {
        return Err(raise(Error::invalid("distance", distance, "it needs goodness=True (--goodness)")));
    }
    if request.is_of_orders() {
        return call.reply(|_| Ok(Reply::of(&request.orders()?)));
    }
    call.reply(|listener| Ok(Reply::of(&request.run(listener)?)))
}
