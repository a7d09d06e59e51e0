package main

import (
	"maps"
	"slices"
	"strconv"
	"time"
)

func createWords(count, seed int) (words []string) {
	for range count {
		seed = (seed*75 + 74) % 65537
		words = append(words, "w"+strconv.Itoa(seed%5000))
	}
	return words
}

func countWords(words []string) []string {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return counts[b] - counts[a] })
}

func main() {
	for start := time.Now(); time.Since(start) < 2*time.Second; {
		countWords(createWords(20000, 1))
	}
}
