local function create_words(count, seed)
  local words = {}
  for index = 1, count do
    seed = (seed * 75 + 74) % 65537
    words[index] = "w" .. seed % 5000
  end
  return words
end

local function count_words(words)
  local counts, keys = {}, {}
  for _, word in ipairs(words) do counts[word] = (counts[word] or 0) + 1 end
  for word in pairs(counts) do keys[#keys + 1] = word end
  table.sort(keys, function(a, b) return counts[a] > counts[b] end)
  return keys
end

while os.clock() < 2 do count_words(create_words(20000, 1)) end
