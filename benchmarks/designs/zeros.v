// Counts the leading zeros, by adding one for each until a 1 is seen.
module zeros (input [47:0] word, output reg [5:0] count);
  reg seen;
  always @* begin
    count = 0;
    seen = 0;
    for (int i = 47; i >= 0; i--)
      if (word[i]) seen = 1;
      else if (!seen) count = count + 1'b1;
  end
endmodule
