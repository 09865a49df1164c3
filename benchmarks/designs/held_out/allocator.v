// Finds the first two free slots of a queue.
module allocator (input [31:0] busy, output reg [4:0] first, second, output reg [1:0] found);
  always @* begin
    {first, second, found} = 0;
    for (int i = 0; i < 32; i++)
      if (!busy[i] && found < 2) begin
        if (found == 0) first = i[4:0];
        else second = i[4:0];
        found = found + 1'b1;
      end
  end
endmodule
