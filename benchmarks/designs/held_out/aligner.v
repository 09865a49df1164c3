// Shifts right by one place at a time, and remembers whether a 1 fell off the end.
module aligner (input [23:0] mantissa, input [4:0] by, output reg [23:0] y, output reg sticky);
  always @* begin
    y = mantissa;
    sticky = 0;
    for (int i = 0; i < 26; i++)
      if (i < by) begin
        sticky = sticky | y[0];
        y = y >> 1;
      end
  end
endmodule
