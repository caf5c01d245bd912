//! What no input is known to bring about: a plan that fails its check.

use std::sync::Arc;

use unmoor_core::Supervision;
use unmoor_judge::PlanScope;
use unmoor_simulator::blueprints::{VANISHED_INSTANCE, untagged};
use unmoor_simulator::{DEFAULT_ACCOUNT, DEFAULT_REGION, Simulator};

use crate::demo;
use crate::sources::DumpSource;

#[tokio::test(start_paused = true)]
async fn a_checkers_fault_fails_its_account_alone_and_stays_in_the_report() {
    const OTHER: &str = "222222222222";
    let aws = Simulator::new(1);
    let [faulty, sound] = [DEFAULT_ACCOUNT, OTHER].map(|account| {
        let build = aws.builder_in(account, DEFAULT_REGION);
        build.cni_interface(&build.platform("live", &untagged), VANISHED_INSTANCE)
    });
    let mut settings = demo::settings(&aws);
    settings.assume_roles = vec![format!("arn:aws:iam::{OTHER}:role/unmoor")];
    aws.allow_assume_role(&settings.assume_roles[0], None);
    let owners = Arc::new(DumpSource::default());
    let mut pass = demo::pass(&aws, &settings, owners).await.unwrap();
    pass.engine.policy.rules.grace = Default::default();
    let engine = &pass.engine;
    let mut assessment = engine.assess(engine.observe().await, &[]).await.unwrap();
    engine.inspect(&mut assessment).await;

    // The judge has not seen this keep, as if it had overlooked it.
    assessment.merged.keep(&faulty, engine.signoff());
    let plan = assessment.plan(
        &engine.policy,
        &PlanScope::Everything,
        &Supervision::Attended,
    );
    let mut draft = pass.draft(&assessment, Some(&plan));
    draft.add_plan(&plan, &assessment);
    draft.update(&assessment, None);
    let report = draft.finish();

    let planned = report.steps.iter().map(|step| step.resource.as_str());
    assert_eq!(Vec::from_iter(planned), [&sound]);
    let [gap] = &report.gaps[..] else {
        panic!("{:?}", report.gaps);
    };
    assert_eq!(gap.account, Some(DEFAULT_ACCOUNT.into()));
    assert!(
        gap.message.contains(&format!("{faulty} is kept")),
        "{gap:?}"
    );
}
