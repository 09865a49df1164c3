// A signed reading as a sign and five decimal digits.
module decimal (input signed [17:0] reading, output negative, output reg [19:0] digits);
  reg [17:0] rest;
  assign negative = reading < 0;
  always @* begin
    rest = negative ? -reading : reading;
    for (int i = 0; i < 5; i++) begin
      digits[4 * i +: 4] = 4'(rest % 10);
      rest = 18'(rest / 10);
    end
  end
endmodule
