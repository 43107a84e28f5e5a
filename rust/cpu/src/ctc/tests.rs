use std::collections::BTreeMap;

use super::*;

const CLASSES: usize = 3;

/// The plain probability of each label sequence, from every path.
fn by_enumeration(frames: Frames) -> BTreeMap<Vec<usize>, f64> {
    let mut probabilities = BTreeMap::new();
    for number in 0..CLASSES.pow(frames.rows().len() as u32) {
        let mut path: Vec<usize> =
            (0..frames.rows().len()).map(|t| number / CLASSES.pow(t as u32) % CLASSES).collect();
        let log_prob: f64 = frames.rows().zip(&path).map(|(row, &class)| row[class]).sum();
        path.dedup();
        path.retain(|&class| class != frames.blank);
        *probabilities.entry(path).or_default() += log_prob.exp();
    }
    probabilities
}

#[test]
fn losses_and_a_wide_beam_agree_with_enumeration() {
    let mut random = fastrand::Rng::with_seed(1);
    for len in 0..6 {
        let log_probs: Vec<f64> = (0..len * CLASSES).map(|_| -3.0 * random.f64()).collect();
        let frames = Frames { log_probs: &log_probs, classes: CLASSES, blank: len % CLASSES };
        let expected = by_enumeration(frames);
        let hypotheses = beam_search(frames, 1000, 1000).unwrap();
        assert_eq!(hypotheses.len(), expected.len());
        assert!(hypotheses.is_sorted_by(|a, b| a.log_prob >= b.log_prob));
        for hypothesis in hypotheses {
            let log_prob = expected[&hypothesis.labels].ln();
            assert!((hypothesis.log_prob - log_prob).abs() < 1e-12, "{hypothesis:?}");
            assert!(
                (loss(frames, &hypothesis.labels).unwrap() + log_prob).abs() < 1e-12,
                "{hypothesis:?}"
            );
        }
    }
}

#[test]
fn labels_that_do_not_fit_cost_infinity_and_have_no_gradient() {
    let frames = Frames { log_probs: &[-1.0; 2 * CLASSES], classes: CLASSES, blank: 0 };
    assert_eq!(loss(frames, &[1, 1]).unwrap(), f64::INFINITY);
    assert_eq!(gradient(frames, &[1, 1]).unwrap(), [0.0; 2 * CLASSES]);
}
