// The shifts and the rotation of a 32-bit processor.
module shifter (input [31:0] a, input [4:0] by, input [1:0] kind, output reg [31:0] y);
  always @*
    case (kind)
      0: y = a << by;
      1: y = a >> by;
      2: y = $signed(a) >>> by;
      3: y = a >> by | a << (6'd32 - by);
    endcase
endmodule
