// Runs for ever, through the standard library.
use std::collections::BTreeMap;

fn main() {
    for round in 0u64.. {
        let mut words: Vec<String> = (0..50).map(|i| format!("{:x}", (round + i) * 7919 % 1009)).collect();
        words.sort();
        let counts: BTreeMap<_, _> = words.iter().zip(0..).collect();
        assert!(!counts.is_empty());
    }
}
