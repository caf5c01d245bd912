//! The table of kinds, against what the AWS provider does and what the owner systems claim.

use std::collections::BTreeSet;

use jiff::Timestamp;
use unmoor_aws::{KindInfo, Progress, kinds};
use unmoor_core::{Content, Kind, Target};
use unmoor_simulator::{Fault, FaultEffect, Simulator};

use super::unchecked::UncheckedWriter as Writer;
use super::world::every_kind;
use super::{fresh, read, reader};

fn provided(which: impl Fn(&KindInfo) -> bool) -> BTreeSet<Kind> {
    kinds().filter(which).map(|it| it.row.kind()).collect()
}

#[test]
fn each_row_has_one_file_in_the_provider_and_each_file_a_row() {
    let mut rows = Vec::from_iter(unmoor_kinds::ALL.iter().map(|row| row.name));
    let mut files = Vec::from_iter(kinds().map(|it| it.row.name));
    rows.sort_unstable();
    files.sort_unstable();
    assert_eq!(rows, files);
}

/// Without an owner kind, the resources of live owners would be suspects. Without a deletion, an
/// owner's would be proved and never go.
#[test]
fn the_kinds_that_are_deleted_are_those_that_an_owner_can_claim() {
    let systems = unmoor_kubernetes::systems().into_iter();
    let owners = systems.flat_map(|system| system.kinds);
    let claimed: BTreeSet<_> = owners.flat_map(|owner| owner.manages).collect();
    assert_eq!(provided(|it| it.deleted), claimed);
}

#[tokio::test(start_paused = true)]
async fn what_aws_lists_is_known_to_owners_by_the_same_id_and_name() {
    let aws = Simulator::new(1);
    every_kind(&aws);
    for resource in read(&reader(&aws).await).await.resources {
        let row = unmoor_kinds::find(&resource.kind).unwrap();
        let id = resource.id.as_str();
        let own = Target::Id {
            kind: resource.kind.clone(),
            id: resource.id.clone(),
            identity: None,
        };
        assert_eq!(unmoor_kinds::recognise(id), Some(own));
        assert!(
            row.name_in(id)
                .is_none_or(|name| Some(name) == resource.name),
            "{id}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn what_is_billed_has_a_price_and_what_is_to_be_backed_up_can_be() {
    let aws = Simulator::new(1);
    every_kind(&aws);
    // Most types of machine and volume have no price, but their family has.
    let family = |item: &str| item.split('/').next().unwrap().to_owned();
    let prices = unmoor_kinds::ALL.iter().flat_map(|row| row.prices);
    let priced: BTreeSet<_> = prices.map(|(item, _)| family(item)).collect();
    let backed_up = provided(|it| it.backed_up);
    for resource in read(&reader(&aws).await).await.resources {
        for meter in &resource.meters {
            assert!(priced.contains(&family(&meter.item)), "{}", meter.item);
        }
        assert!(
            resource.content != Content::SnapshotFirst || backed_up.contains(&resource.kind),
            "{}",
            resource.id
        );
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_kinds_own_codes_end_or_delay_its_deletion() {
    let aws = Simulator::new(1);
    let id = aws.builder().subnet(&aws.builder().vpc());
    let reader = reader(&aws).await;
    let (writer, subnet) = (Writer::new(&reader), fresh(&reader, &id).await);
    let answer_to = async |code| {
        aws.inject(Fault::new(FaultEffect::Error(400, code)).times(1));
        writer.delete(&subnet).await
    };
    for gone in ["InvalidSubnetID.NotFound", "InvalidSubnetId.NotFound"] {
        assert_eq!(answer_to(gone).await.unwrap(), Progress::Done);
    }
    assert!(matches!(
        answer_to("DependencyViolation").await,
        Ok(Progress::Refused(_))
    ));
    for foreign in ["InvalidVpcID.NotFound", "NoSuchEntity", "VolumeInUse"] {
        assert_eq!(answer_to(foreign).await.unwrap_err().code(), Some(foreign));
    }
}

#[tokio::test(start_paused = true)]
async fn a_backup_is_not_done_when_its_volume_is_missing_or_busy_or_its_kind_has_none() {
    let aws = Simulator::new(1);
    let (volume, logs) = (aws.builder().volume(5), aws.builder().log_group("/audit"));
    let reader = reader(&aws).await;
    let (volume, logs) = (fresh(&reader, &volume).await, fresh(&reader, &logs).await);
    let writer = Writer::new(&reader);
    for code in [
        "InvalidVolume.NotFound",
        "SnapshotCreationPerVolumeRateExceeded",
    ] {
        aws.inject(
            Fault::new(FaultEffect::Error(400, code))
                .action("CreateSnapshot")
                .times(1),
        );
        let progress = writer.snapshot(&volume, Timestamp::MIN).await;
        assert!(
            matches!(progress, Ok(Progress::Refused(_))),
            "{code}: {progress:?}"
        );
    }
    assert!(writer.snapshot(&logs, Timestamp::MIN).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn another_things_absence_does_not_make_a_resource_absent() {
    let aws = Simulator::new(1);
    let id = aws.builder().launch_template("ci");
    let reader = reader(&aws).await;
    let locator = fresh(&reader, &id).await.locator();
    aws.inject(Fault::new(FaultEffect::Error(400, "InvalidAMIID.NotFound")));
    assert!(reader.refresh(&[locator]).await.is_err());
}
