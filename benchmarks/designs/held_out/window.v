// Clamps a sum between two limits that may come in either order, and says where it lay.
module window (input signed [11:0] a, b, p, q, output reg signed [11:0] y, output reg [1:0] zone);
  wire signed [12:0] sum = a + b;
  always @*
    if (p <= q) begin
      if (sum < p) {zone, y} = {2'd0, p};
      else if (sum > q) {zone, y} = {2'd2, q};
      else {zone, y} = {2'd1, sum[11:0]};
    end else if (sum >= q && sum <= p) {zone, y} = {2'd1, sum[11:0]};
    else if (sum < q) {zone, y} = {2'd0, q};
    else {zone, y} = {2'd2, p};
endmodule
