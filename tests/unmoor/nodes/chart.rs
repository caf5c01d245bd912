use super::*;
use crate::support::chart::RELEASE;
use crate::support::wait::until;

impl Edge<'_> {
    /// A component's rendered command, under its service account's token.
    async fn rendered(&self, values: &Value, component: &str) -> Command {
        let chart = self.api.install_chart(values).await;
        let token = self
            .api
            .service_account_token(RELEASE, &format!("{RELEASE}-{component}"))
            .await;
        let line = chart
            .arguments(component)
            .join(" ")
            .replace("0.0.0.0:8080", &self.service);
        let mut command = self.command(&line);
        command
            .env("KUBECONFIG", self.api.kubeconfig(&token))
            .env("POD_NAMESPACE", RELEASE);
        command
    }

    /// Holds the access key to the policy that `iam-policy` prints with these words.
    async fn allow(&self, line: &str) {
        self.aws
            .set_policy("testing", &self.run(line, 0).await.0)
            .unwrap();
    }
}

#[tokio::test]
async fn the_chart_reports_by_default_and_acts_when_asked() {
    let api = ApiServer::start().await;
    let edge = Edge::new(&api).await;
    edge.silence(SERVER).await;
    edge.delete_held_by(AGENT, &[HARMLESS]).await;

    edge.allow("iam-policy").await;
    let report = run(&mut edge.rendered(&json!({}), "nodes").await, 0).await;
    assert_eq!(
        report.column("nodes", "condition")[..3],
        ["unresponsive", "stuck", "healthy"]
    );
    assert_eq!(edge.finalizers(AGENT).await, [HARMLESS]);

    let values = json!({"nodes": {"act": true, "fence": true, "accounts": [DEFAULT_ACCOUNT]}});
    let mut acting = edge.rendered(&values, "nodes").await;
    let report = run(&mut acting, 1).await;
    assert_eq!(
        report.column("steps", "outcome"),
        ["done", "failed", "skipped"]
    );
    assert_eq!(edge.stored(AGENT).await, None);

    edge.allow("iam-policy --stop-machines").await;
    run(&mut acting, 0).await;
    assert_eq!(
        (edge.power(SERVER), edge.is_tainted(SERVER).await),
        ("stopped", true)
    );
    assert_eq!(
        edge.events(SERVER).await,
        ["Fenced", "MachineStopped", "StepFailed", "Unresponsive"]
    );
}

#[tokio::test]
async fn a_node_that_only_the_watcher_saw_leaves_a_zombie_and_a_metric() {
    let api = ApiServer::start().await;
    let edge = Edge::new(&api).await;
    let mut watcher = edge.rendered(&json!({}), "watcher").await;
    let _watcher = watcher.stderr(Stdio::null()).spawn().unwrap();
    let is_recorded = async |words: &str| {
        let stacks = api.list("unmoor.dev/v1alpha1", "Stack").await;
        json!(stacks).to_string().contains(words).then_some(())
    };
    until("the Nodes are recorded", async || {
        is_recorded("10.0.8.15").await
    })
    .await;
    api.delete(&node(AGENT)).await;
    until("the deletion is recorded", async || {
        is_recorded("gone_at").await
    })
    .await;

    let report = run(&mut edge.rendered(&json!({}), "nodes").await, 0).await;
    assert_eq!(report.node(AGENT)["condition"], "zombie");
    assert_eq!(report.node(AGENT)["instance"], edge.machines[AGENT]);
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    until("the zombie is in the metrics", async || {
        let reply = client
            .get(format!("http://{}/metrics", edge.service))
            .send()
            .await
            .ok()?;
        let metrics = reply.text().await.ok()?;
        metrics
            .contains(r#"unmoor_nodes{condition="zombie"} 1"#)
            .then_some(())
    })
    .await;
}
