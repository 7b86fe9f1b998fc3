//! The text of `evaluate`.

use metakin_api::evaluate::goodness::{self, DistanceGoodness, Goodness};
use metakin_api::evaluate::{Answer, orders};

use super::pieces::{TextTable, counted, percent, regret, scored_as, significant};
use super::rendering::Text;

impl Text for Answer {
    fn text(&self) -> String {
        let evaluation = &self.evaluation;
        let quantity = evaluation.quantity.as_ref();
        let points =
            |own: f64| if quantity.is_some() { significant(own) } else { regret(evaluation.measure, own) };
        let mut table = TextTable::new(&[
            "selector",
            ">regret",
            ">of best of 3",
            ">gap closed",
            ">95% interval",
            ">accuracy",
            ">weighted",
            "counted on",
        ]);
        for result in &evaluation.selectors {
            table.row([
                format!("{}{}", result.name, if result.default { " (default)" } else { "" }),
                points(result.regret),
                points(result.best_of_three_regret),
                percent(result.gap_closed),
                result.gap_closed_interval.map_or("-".to_owned(), |[low, high]| {
                    format!("{:.0} to {:.0}%", 100.0 * low, 100.0 * high)
                }),
                percent(result.accuracy),
                percent(result.weighted_accuracy),
                if result.predicts_meta_label { "meta-labels" } else { "best learners" }.to_owned(),
            ]);
        }
        let mut text = format!(
            "Choosing from the '{}' portfolio for {}, on {} in {}, held out in {}.\nEach family weighs the \
             same. Regrets are in {}.\n\n{table}",
            evaluation.portfolio,
            scored_as(evaluation.measure, quantity).0,
            counted(evaluation.datasets, "table"),
            counted(evaluation.families, "family"),
            counted(evaluation.folds, "fold"),
            match evaluation.measure {
                _ if quantity.is_some() => "its units",
                measure if measure.is_regression() => "percent of the chosen learner's error",
                measure if measure.is_percentage() => "points",
                _ => "the measure's units",
            },
        );
        text.extend(
            evaluation
                .majority_label_share
                .map(|share| format!("\nAlways the most frequent meta-label scores {}.\n", percent(share))),
        );
        if let Some(calibration) = evaluation.selectors.iter().find_map(|result| result.calibration.as_ref())
        {
            let mut chances = TextTable::new(&[">stated chance", ">came true", ">forecasts"]);
            calibration.chances.iter().for_each(|bin| {
                chances.row([percent(bin.stated), percent(bin.observed), bin.forecasts.to_string()])
            });
            let mut inputs = TextTable::new(&["inputs", ">regret", ">gap closed"]);
            evaluation.contributions.iter().for_each(|one| {
                inputs.row([one.inputs.to_owned(), points(one.regret), percent(one.gap_closed)])
            });
            text += &format!(
                "\nOf 'landmarks': its 80% intervals for cross-validated scores held {} of them.\n\n{chances}\n{inputs}",
                percent(calibration.range_coverage)
            );
        }
        text
    }
}

impl Text for goodness::Answer {
    fn text(&self) -> String {
        let of_distance = |result: &DistanceGoodness| {
            let bounds = "δ, error bound at 1,000 | 5,000 | 10,000 | 50,000 examples";
            let mut table =
                TextTable::new(&[&result.distance, ">appropriate", ">ordered right", ">γ", bounds]);
            table.row(cells("all learners", None, &result.overall));
            result
                .learners
                .iter()
                .for_each(|one| table.row(cells(&one.learner, Some(one.appropriate_share), &one.goodness)));
            format!("{table}\n")
        };
        self.goodness.iter().map(of_distance).collect::<String>()
            + "γ is taken at ε = 0.05, and gives no bound unless it is positive. Chance orders 50% right."
    }
}

fn cells(name: &str, appropriate: Option<f64>, goodness: &Goodness) -> [String; 5] {
    let bounds: Vec<String> =
        goodness.bounds.iter().map(|bound| format!("{:.3}, {:.3}", bound.delta, bound.error_bound)).collect();
    [
        name.to_owned(),
        percent(appropriate),
        percent(goodness.mean_probability),
        goodness.gamma.map_or("-".to_owned(), |gamma| format!("{gamma:.3}")),
        if bounds.is_empty() { "no bound".to_owned() } else { bounds.join(" | ") },
    ]
}

/// A row for each way of choosing, and a column for each budget.
fn by_budget(results: &[orders::OrderResult]) -> TextTable {
    let by_order = Vec::from_iter(results.chunk_by(|a, b| a.order == b.order));
    let budgets = Vec::from_iter(by_order[0].iter().map(|result| format!(">{:.2} × normal", result.budget)));
    let mut table =
        TextTable::new(&Vec::from_iter(["order"].into_iter().chain(budgets.iter().map(String::as_str))));
    let cell = |result: &orders::OrderResult| {
        format!(
            "{:+.2} ({:+.2} to {:+.2})",
            100.0 * result.excess_loss,
            100.0 * result.low,
            100.0 * result.high
        )
    };
    for results in by_order {
        table.row([results[0].order.to_owned()].into_iter().chain(results.iter().map(cell)));
    }
    table
}

impl Text for orders::Answer {
    fn text(&self) -> String {
        let orders::Comparison { measure, datasets, families, orders, meta_features, forecasts, .. } =
            &self.comparison;
        let mut checks = TextTable::new(&[
            "forecasts",
            ">tasks",
            ">median forecast",
            ">median gain",
            ">in the 80% interval",
        ]);
        for (name, check) in
            ["all", "lowest third", "middle third", "highest third"].into_iter().zip(forecasts)
        {
            let [expected, found] =
                [check.expected, check.found].map(|share| format!("{:.2}%", 100.0 * share));
            checks.row([name.to_owned(), check.tasks.to_string(), expected, found, percent(check.coverage)]);
        }
        format!(
            "Blends of the 'tuned' learners, on {} in {} that were held out in turn. The first three ways of choosing \
             them are fixed orders.\nThe others are the policy, at the same mean work as 'greedy'. Each figure is the percentage \
             by which {} exceeds that of 'greedy' at normal effort, with its 95% interval.\n\n{}\n\
             Each group of meta-features, beside 'first-results' at the same work:\n\n{}\n\
             What more effort than normal gains:\n\n{checks}",
            counted(*datasets, "task"),
            counted(*families, "family"),
            measure.in_words(),
            by_budget(orders),
            by_budget(meta_features),
        )
    }
}
