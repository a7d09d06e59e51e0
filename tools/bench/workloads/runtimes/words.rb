def create_words(count, seed) = Array.new(count) { "w#{(seed = (seed * 75 + 74) % 65537) % 5000}" }

def count_words(words)
  counts = Hash.new(0)
  words.each { |word| counts[word] += 1 }
  counts.sort_by { |_, count| -count }
end

deadline = Time.now + 2
count_words(create_words(2000, 1)) while Time.now < deadline
