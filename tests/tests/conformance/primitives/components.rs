use isokern_primitives::NO_VERTEX;
use proptest::prelude::*;

use super::{BLOCK_SIZES, Bench, Case, assert_refused, assert_same, cases, config};

fn labels(case: Case, edges: &[[u32; 2]], vertices: usize) -> Vec<u32> {
    let mut bench = Bench::new(case);
    let (edges, mut labels) = (bench.upload(edges), bench.upload(&vec![5u32; vertices]));
    bench.call().connected_components(&edges, &mut labels).unwrap();
    bench.download(&labels)
}

/// Floods from each vertex in turn.
fn flooded(edges: &[[u32; 2]], vertices: usize) -> Vec<u32> {
    let mut neighbours = vec![Vec::new(); vertices];
    for &[a, b] in edges.iter().filter(|edge| !edge.contains(&NO_VERTEX)) {
        neighbours[a as usize].push(b as usize);
        neighbours[b as usize].push(a as usize);
    }
    let mut labels = vec![NO_VERTEX; vertices];
    for source in 0..vertices {
        let mut pending = vec![source];
        while let Some(vertex) = pending.pop() {
            if labels[vertex] == NO_VERTEX {
                labels[vertex] = source as u32;
                pending.extend(&neighbours[vertex]);
            }
        }
    }
    labels
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn each_vertex_gets_the_least_that_it_reaches(case in cases(), sparseness in 0.1..4.0f64) {
        let vertices = 1 + (case.len as f64 * sparseness) as u32;
        let end = |random: u32| if random >> 28 == 0 { NO_VERTEX } else { random % vertices };
        let edges = case.items(|random| [end(random as u32), end((random >> 32) as u32)]);
        assert_same(&labels(case, &edges, vertices as usize), &flooded(&edges[..case.used()], vertices as usize));
    }
}

#[test]
fn a_long_chain_is_one_component() {
    let edges: Vec<[u32; 2]> = (0..20_000).rev().map(|vertex| [vertex, vertex + 1]).collect();
    for block_size in BLOCK_SIZES {
        assert_same(&labels(Case::whole(0, block_size), &edges, 20_001), &vec![0; 20_001]);
    }
}

#[test]
fn an_empty_graph_has_no_labels() {
    assert_eq!(labels(Case::whole(0, None), &[], 0), [0u32; 0]);
}

#[test]
fn an_edge_to_a_missing_vertex_is_an_error() {
    let mut bench = Bench::plain();
    let (edges, mut labels) = (bench.upload(&[[0u32, 2]]), bench.upload(&[0u32; 2]));
    let queued = bench.call().connected_components(&edges, &mut labels);
    assert_refused(queued.and_then(|()| bench.stream.wait()), "a vertex that has no label");
}
