-- The workload that is timed, in Lua 5.1: shortest paths in a grid, and edit distances.
local function flood(size)
	local distance, queue, head = { [0] = 0 }, { 0 }, 1
	while queue[head] do
		local at = queue[head]
		for _, step in ipairs({ 1, -1, size, -size }) do
			local to = at + step
			if to >= 0 and to < size * size and to % 13 ~= 5 and not distance[to] then
				distance[to] = distance[at] + 1
				queue[#queue + 1] = to
			end
		end
		head = head + 1
	end
	return distance[queue[#queue]]
end

local function edits(a, b)
	local above = {}
	for j = 1, #b + 1 do above[j] = j - 1 end
	for i = 1, #a do
		local row = { i }
		for j = 1, #b do
			local change = a:sub(i, i) == b:sub(j, j) and 0 or 1
			row[j + 1] = math.min(above[j + 1] + 1, row[j] + 1, above[j] + change)
		end
		above = row
	end
	return above[#b + 1]
end

print(flood(250))
for i = 1, 12 do print(edits(("kitten" .. i):rep(16), ("sitting" .. i * i):rep(14))) end
