//! The alarms that notify a topic or invoke a function.

use aws_sdk_cloudwatch::types::AlarmType;

use super::finder::Finder;
use super::reference::{Reference, Spelling, references};
use crate::error::Failure;
use crate::kinds::prelude::*;

const DESCRIBE: Call = Service::CloudWatch.read("DescribeAlarms");
const PAGE: i32 = 100;

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::FUNCTION, kind::TOPIC],
    calls: &[DESCRIBE],
    ..Finder::new(|context| Box::pin(find(&context.aws)))
};

async fn find(aws: &Session) -> Result<Vec<Reference>> {
    let types = vec![
        AlarmType::CompositeAlarm,
        AlarmType::LogAlarm,
        AlarmType::MetricAlarm,
    ];
    let request = aws.cloudwatch().describe_alarms().max_records(PAGE);
    let request = request.set_alarm_types(Some(types));
    // A page has a list for each type.
    let pages = aws
        .list(&DESCRIBE, &move |token| {
            let reply = request.clone().set_next_token(token).send();
            Box::pin(async move {
                let mut page = reply.await.map_err(Failure::of)?;
                let token = page.next_token.take();
                Ok((vec![page], token))
            })
        })
        .await?;
    let mut found = Vec::new();
    macro_rules! add {
        ($alarms:expr) => {
            for it in $alarms {
                let actions = [
                    it.alarm_actions(),
                    it.ok_actions(),
                    it.insufficient_data_actions(),
                ];
                let targets = actions
                    .into_iter()
                    .flatten()
                    .filter_map(|it| Spelling::from_arn_or_url(it));
                let id = it.alarm_arn().ok_or_else(|| aws.incomplete("an alarm"))?;
                let what = format!("the alarm {}", it.alarm_name().unwrap_or_default());
                found.extend(references(id, what, targets));
            }
        };
    }
    for page in &pages {
        add!(page.composite_alarms());
        add!(page.log_alarms());
        add!(page.metric_alarms());
    }
    Ok(found)
}
