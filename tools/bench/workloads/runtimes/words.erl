-module(words).
-export([main/0]).

create_words(0, _) -> [];
create_words(Count, Seed) -> [integer_to_binary(Seed rem 5000) | create_words(Count - 1, (Seed * 75 + 74) rem 65537)].

count_words(Words) ->
    Counts = lists:foldl(fun(Word, Map) -> Map#{Word => maps:get(Word, Map, 0) + 1} end, #{}, Words),
    lists:keysort(2, maps:to_list(Counts)).

repeat() -> count_words(create_words(20000, 1)), repeat().

main() -> spawn(fun repeat/0), timer:sleep(2000), halt().
