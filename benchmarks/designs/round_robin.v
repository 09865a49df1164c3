// Round robin: grants the first request at or after `start`.
module round_robin (input [15:0] request, input [3:0] start, output reg [3:0] winner, output reg any);
  reg [3:0] at;
  always @* begin
    winner = 0;
    any = 0;
    for (int i = 0; i < 16; i++) begin
      at = start + i[3:0];
      if (!any && request[at]) begin
        winner = at;
        any = 1;
      end
    end
  end
endmodule
