use std::cell::Cell;

use super::*;

thread_local! {
    static VISITS: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn count_visit() {
    VISITS.set(VISITS.get() + 1);
}

/// `count` variables, each written and then read under a condition. Variable `n` has the offsets from `10 * n`.
fn body(count: u32) -> Graph<u32> {
    let (mut graph, mut last) = (Graph::new(), NodeId::START);
    for variable in 0..count {
        let events = [Event::Write(variable), Event::Call, Event::Read(variable), Event::Pass];
        let [write, test, read, join] =
            events.map(|event| graph.add(TextRange::at((10 * variable).into(), 1.into()), event));
        for (from, to) in [(last, write), (write, test), (test, read), (test, join), (read, join)] {
            graph.connect(from, to);
        }
        graph.connect_error(test, NodeId::END);
        last = join;
    }
    graph.connect(last, NodeId::END);
    graph
}

#[test]
fn the_questions_about_all_variables_take_work_in_proportion_to_the_body() {
    let visits = |count: u32| {
        let (graph, inside) = (body(count), count / 4..count / 2);
        let region = graph.region(TextRange::new((10 * inside.start).into(), (10 * inside.end - 1).into()));
        VISITS.set(0);
        for variable in inside {
            assert!(
                region.changes_before(variable, Exit::Error) && region.changes_before(variable, Exit::End)
            );
            assert!(!region.hands_on(variable, Exit::Error) && !region.is_live_after(variable, Exit::End));
            assert!(!region.reads_incoming(variable) && !region.is_changed_later(variable));
            assert!(!region.follows(Event::Read(variable)));
            assert_eq!(region.reaching(variable), Reaching { writes: Vec::new(), may_be_unbound: true });
        }
        VISITS.get()
    };
    assert!(visits(800) <= 9 * visits(100));
}
