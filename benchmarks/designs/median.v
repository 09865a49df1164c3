// The middle one of three samples, by nested comparisons.
module median (input [15:0] a, b, c, output reg [15:0] y);
  always @*
    if (a > b) begin
      if (b > c) y = b;
      else if (a > c) y = c;
      else y = a;
    end else if (a >= c) y = a;
    else if (b < c) y = b;
    else y = c;
endmodule
