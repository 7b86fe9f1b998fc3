use metakin_api::{Input, Measure, Result, fit, predict};

fn main() -> Result<()> {
    let penguins = || Input::file("examples/penguins.csv");
    let show = |note: &str| eprintln!("note: {note}");

    let mut request = fit::Request::new(penguins().with_target("species"));
    request.measure = Measure::BalancedAccuracy;
    let answer = request.run(&show)?;
    println!("Expect about {:.3}.", answer.description.expectation.expected_score);

    let predictions = predict::Request::new(answer.model, penguins()).run(&show)?;
    assert_eq!(predictions.labels().next(), Some("Adelie"));
    Ok(())
}
