# The workload that is timed, on one record at a time.
select(.id % 5 != 0)
| . + {words: (.note / " " | map(length)), first: (.tags | sort | first), gross: (.price * 1.2)}
| if any(.words[]; . > 7) then with_entries(select(.key | startswith("n") | not))
  else [.id, .city, (.tags | join("+"))] | @csv end
