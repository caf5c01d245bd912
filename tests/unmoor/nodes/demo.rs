use std::sync::Mutex;

use tokio_util::sync::CancellationToken;
use unmoor::demo::play_nodes;
use unmoor::report::Screen;

#[tokio::test(start_paused = true)]
async fn the_demo_plays_all_three_incidents_to_their_end() {
    let text = Mutex::new(String::new());
    let show = |piece: &str| text.lock().unwrap().push_str(piece);
    let stop = CancellationToken::new();
    play_nodes(Screen::PLAIN, &stop, &show).await.unwrap();
    let text = text.into_inner().unwrap();
    for words in [
        "1 stuck",
        "1 unresponsive",
        "1 zombie",
        "since about then: agent-1",
    ] {
        assert!(text.contains(words), "no `{words}` in:\n{text}");
    }
}
