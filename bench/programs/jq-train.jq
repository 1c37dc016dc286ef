# The workload that is recorded, on all records at once.
(group_by(.city) | map({city: .[0].city, count: length, mean: (map(.price) | add / length)})),
(sort_by(.user, -.price) | .[:2000]),
(reduce (.[].tags[]) as $tag ({}; .[$tag] += 1) | to_entries | max_by(.value)),
(map(select(.price > 500 and (.note | contains("ka"))) | .id) | length),
(.[:6000] | map(.price |= floor | del(.tags)) | tojson | fromjson | unique_by(.price) | length),
([.[:3000][] | paths] | length),
(map("\(.user):\(.id)" | ascii_upcase | split(":")) | .[-1])
