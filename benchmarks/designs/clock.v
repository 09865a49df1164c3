// Seconds since midnight, as hours, minutes and seconds.
module clock (input [16:0] elapsed, output [5:0] hours, minutes, seconds);
  assign hours = elapsed / 3600;
  assign minutes = elapsed / 60 % 60;
  assign seconds = elapsed % 60;
endmodule
