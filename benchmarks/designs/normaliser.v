// Shifts a 64-bit mantissa left, one place at a time, until its top bit is 1.
module normaliser (input [63:0] mantissa, output reg [63:0] normal);
  always_comb begin
    normal = mantissa;
    repeat (63) normal = normal[63] ? normal : {normal[62:0], 1'b0};
  end
endmodule
