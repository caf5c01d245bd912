//! CloudWatch's metrics. A series that was never written is empty, and no error.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::Builder;
use crate::store::{Scope, World};
use crate::wire::{Action, Failure, Outcome, Request, cbor_time, reply};

const MAX_QUERIES: usize = 500;

pub(super) const ACTIONS: &[Action] = &[Action::new("GetMetricData", "", get)];

/// The place, namespace, name and dimensions of a series.
type Series = (Scope, String, String, BTreeMap<String, String>);

/// The values of each series, with their times.
pub(crate) type Metrics = BTreeMap<Series, Vec<(Timestamp, f64)>>;

fn get(world: &mut World, request: &Request) -> Outcome {
    request.accept_only(&["MetricDataQueries", "StartTime", "EndTime"])?;
    let queries = request.params.structures("MetricDataQueries");
    if !(1..=MAX_QUERIES).contains(&queries.len()) {
        let message = format!("A call takes 1 to {MAX_QUERIES} queries");
        return Err(request.service.invalid(message));
    }
    let results = queries.iter().map(|path| answer(world, request, path));
    reply(json!({"MetricDataResults": results.collect::<Result<Value, _>>()?}))
}

fn answer(world: &World, request: &Request, path: &str) -> Result<Value, Failure> {
    let text = |name: &str| request.required(name).map(str::to_owned);
    let seconds = |name: &str| -> Result<i64, Failure> {
        let invalid = |_| request.service.invalid(format!("{name} is not a number"));
        Ok(text(name)?.parse::<f64>().map_err(invalid)? as i64)
    };
    let field = |name: &str| format!("{path}MetricStat.{name}");
    let period = seconds(&field("Period"))?;
    if period <= 0 || period % 60 != 0 || text(&field("Stat"))? != "Sum" {
        let message = "The simulator gives only the Sum over whole minutes";
        return Err(request.service.invalid(message));
    }
    let mut dimensions = BTreeMap::new();
    for path in request.params.structures(&field("Metric.Dimensions")) {
        dimensions.insert(
            text(&format!("{path}Name"))?,
            text(&format!("{path}Value"))?,
        );
    }
    let series = (
        request.scope.clone(),
        text(&field("Metric.Namespace"))?,
        text(&field("Metric.MetricName"))?,
        dimensions,
    );
    let start = seconds("StartTime")?.max(0) / 60 * 60;
    let (end, now) = (seconds("EndTime")?, world.timeline.now());
    let mut sums = BTreeMap::<i64, f64>::new();
    for (at, value) in world.metrics.get(&series).into_iter().flatten() {
        let second = at.as_second();
        if *at <= now && (start..end).contains(&second) {
            *sums.entry(second - (second - start) % period).or_default() += value;
        }
    }
    Ok(json!({
        "Id": text(&format!("{path}Id"))?,
        "StatusCode": "Complete",
        "Timestamps": sums.keys().rev().copied().map(cbor_time).collect::<Value>(),
        "Values": sums.values().rev().copied().collect::<Value>(),
    }))
}

impl Builder {
    /// One value of a metric. It shows from the time `at` on, which may be yet to come.
    pub fn metric(
        &self,
        namespace: &str,
        name: &str,
        dimensions: &[(&str, &str)],
        value: f64,
        at: Timestamp,
    ) {
        let dimensions = crate::tags(dimensions.iter().copied());
        let series = (
            self.scope.clone(),
            namespace.into(),
            name.into(),
            dimensions,
        );
        self.change(|world| world.metrics.entry(series).or_default().push((at, value)));
    }
}
