// The square root, rounded down, by trying each bit in turn.
module root (input [23:0] square, output reg [11:0] side);
  reg [23:0] rest, trial;
  always @* begin
    side = 0;
    rest = square;
    for (int i = 11; i >= 0; i--) begin
      trial = ({12'b0, side} << i + 1) + (24'b1 << 2 * i);
      if (rest >= trial) begin
        rest = rest - trial;
        side[i] = 1;
      end
    end
  end
endmodule
