//! A generic-heavy, multi-threaded Rust workload: iterators, collections, formatting and recursion.
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::time::{Duration, Instant};

struct Rng(u64);

impl Iterator for Rng {
    type Item = u64;
    fn next(&mut self) -> Option<u64> {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        Some(self.0)
    }
}

#[derive(Debug)]
enum Tree {
    Leaf(f64),
    Sum(Vec<Tree>),
}

fn grow(rng: &mut Rng, depth: u32) -> Tree {
    match rng.next().unwrap() % 4 {
        width if depth > 0 => Tree::Sum((0..=width).map(|_| grow(rng, depth - 1)).collect()),
        value => Tree::Leaf(value as f64 / 7.0),
    }
}

fn total(tree: &Tree) -> f64 {
    match tree {
        Tree::Leaf(value) => *value,
        Tree::Sum(parts) => parts.iter().map(total).sum(),
    }
}

#[inline(never)]
fn count_words(rng: &mut Rng) -> usize {
    let mut counts: HashMap<String, u32> = HashMap::new();
    for number in rng.take(4000) {
        *counts.entry(format!("word{}", number % 900)).or_default() += 1;
    }
    counts.into_iter().collect::<BTreeMap<_, _>>().len()
}

#[inline(never)]
fn sort_numbers(rng: &mut Rng) -> usize {
    let mut numbers: Vec<u64> = rng.take(8000).collect();
    let heap: BinaryHeap<u64> = numbers.iter().copied().filter(|number| number % 3 == 0).collect();
    numbers.sort_by_key(|number| number.reverse_bits());
    heap.into_sorted_vec().len() + numbers[0] as usize % 2
}

fn work(seed: u64, seconds: u64) {
    let (mut rng, end, mut sum) = (Rng(seed), Instant::now() + Duration::from_secs(seconds), 0);
    while Instant::now() < end {
        let tree = grow(&mut rng, 8);
        sum += count_words(&mut rng) + sort_numbers(&mut rng) + format!("{tree:?}").len() + total(&tree) as usize;
    }
    println!("{sum}");
}

fn main() {
    let seconds = std::env::args().nth(1).map_or(1, |text| text.parse().unwrap());
    let other = std::thread::spawn(move || work(2, seconds));
    work(1, seconds);
    other.join().unwrap();
}
