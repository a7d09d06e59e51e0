import time


def create_words(count, seed):
    words = []
    for _ in range(count):
        seed = (seed * 75 + 74) % 65537
        words.append(f"w{seed % 5000}")
    return words


def count_words(words):
    counts = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return sorted(counts.items(), key=lambda entry: -entry[1])


end = time.monotonic() + 2
while time.monotonic() < end:
    count_words(create_words(20000, 1))
