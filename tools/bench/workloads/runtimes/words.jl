create_words(count, seed) = ["w$((seed = (seed * 75 + 74) % 65537) % 5000)" for _ in 1:count]

function count_words(words)
    counts = Dict{String,Int}()
    for word in words
        counts[word] = get(counts, word, 0) + 1
    end
    sort(collect(counts), by = last, rev = true)
end

deadline = time() + 2
while time() < deadline
    count_words(create_words(20000, 1))
end
