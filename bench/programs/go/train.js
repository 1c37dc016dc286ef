// The workload that is recorded. It shares no code with timed.js.
function Order(id) {
	this.id = id;
	this.items = [];
	for (var i = 0; i < id % 7; i++) this.items.push({ name: "item" + (id * i) % 97, price: i * 1.5 + id % 11 });
}
Order.prototype.total = function () {
	return this.items.reduce(function (sum, item) { return sum + item.price; }, 0);
};
function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

var result = 0;
for (var round = 0; round < 150; round++) {
	var orders = [], counts = {}, bits = 1;
	for (var id = 0; id < 1000; id++) orders.push(new Order(id + round));
	orders.sort(function (a, b) { return a.total() - b.total() || a.id - b.id; });
	JSON.parse(JSON.stringify(orders.slice(0, 300))).forEach(function (order) {
		order.items.map(function (item) { return item.name; }).join(",").split(",").forEach(function (name) {
			counts[name] = (counts[name] || 0) + name.toUpperCase().replace(/\d+/, "#").length;
		});
	});
	for (var key in counts) if (key !== "") result += counts[key] + key.charCodeAt(0);
	for (var step = 0; step < 20000; step++) bits = (bits << 3 ^ bits >>> 5 ^ step) & 0xffffff;
	result += fibonacci(19) + Math.floor(bits / 3);
}
result;
