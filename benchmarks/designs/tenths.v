// A 32-bit count of millimetres, in whole centimetres.
module tenths (input [31:0] millimetres, output [31:0] centimetres);
  localparam PER_CENTIMETRE = 10;
  assign centimetres = millimetres / PER_CENTIMETRE;
endmodule
