use std::time::Duration;

use futures::future::join_all;
use tokio::time::Instant;
use unmoor_aws::{Reader, Settings};
use unmoor_core::Locator;
use unmoor_simulator::{Fault, FaultEffect, Simulator};

use super::{find, read, reader_with, settings};

/// A reader with full buckets, and a VPC to ask about.
async fn rested(aws: &Simulator, rate_share: f64) -> (Reader, Locator) {
    let vpc = aws.builder().vpc();
    let reader = reader_with(&Settings {
        rate_share,
        ..settings(aws)
    })
    .await;
    let locator = find(&read(&reader).await, &vpc).locator();
    tokio::time::sleep(Duration::from_secs(60)).await;
    (reader, locator)
}

/// The simulated seconds that so many refreshes take when they are all asked for at once.
async fn seconds_for(calls: usize, reader: &Reader, locator: &Locator) -> f64 {
    let (start, one) = (Instant::now(), std::slice::from_ref(locator));
    for result in join_all((0..calls).map(|_| reader.refresh(one))).await {
        result.unwrap();
    }
    start.elapsed().as_secs_f64()
}

#[tokio::test(start_paused = true)]
async fn calls_take_their_share_of_the_bucket_and_no_more() {
    // EC2 allows a burst of 100 describes, and then 20 a second.
    for (share, seconds) in [(0.5, 10.0), (0.25, 25.0), (1.0, 2.5)] {
        let aws = Simulator::new(1);
        let (reader, vpc) = rested(&aws, share).await;
        let took = seconds_for(150, &reader, &vpc).await;
        assert!((took - seconds).abs() < 0.25, "{took} s at {share}");
        assert_eq!(reader.throttled_calls(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn without_a_limit_calls_still_get_through_a_throttle() {
    let aws = Simulator::new(1);
    let (reader, vpc) = rested(&aws, f64::INFINITY).await;
    assert_eq!(seconds_for(100, &reader, &vpc).await, 0.0);
    seconds_for(100, &reader, &vpc).await;

    let throttled = aws.calls().iter().filter(|call| call.throttled).count();
    assert_eq!(reader.throttled_calls(), throttled as u64);
    assert!((1..150).contains(&throttled), "{throttled}");
}

#[tokio::test(start_paused = true)]
async fn a_throttle_slows_later_calls_until_they_succeed_again() {
    let aws = Simulator::new(1);
    aws.set_rate_limits(false);
    let (reader, vpc) = rested(&aws, f64::INFINITY).await;
    aws.inject(Fault::new(FaultEffect::Throttle).times(3));
    seconds_for(1, &reader, &vpc).await;

    assert!(seconds_for(50, &reader, &vpc).await > 2.0);
    assert_eq!(seconds_for(50, &reader, &vpc).await, 0.0);
}

#[tokio::test(start_paused = true)]
async fn retries_come_to_an_end() {
    for (effect, attempts) in [(FaultEffect::Throttle, 10), (FaultEffect::ServerError, 6)] {
        let aws = Simulator::new(1);
        let (reader, vpc) = rested(&aws, 0.5).await;
        aws.clear_calls();
        aws.inject(Fault::new(effect));
        assert!(reader.refresh(&[vpc]).await.unwrap_err().is_transient());
        assert_eq!(aws.calls().len(), attempts);
    }
}
