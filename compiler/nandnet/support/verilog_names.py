"""Any name as a Verilog identifier."""

import re

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_$]*")
# An escaped identifier is printable ASCII. Preprocessors do not know about escapes, so it must
# also hold nothing that opens a macro, a string or a comment.
_UNSPELLABLE = re.compile(r"""[^!-~]|[`"]|/(?=[/*])""")
_KEYWORDS = """
    always and assign automatic begin buf bufif0 bufif1 case casex casez cmos deassign default
    defparam disable edge else end endcase endfunction endgenerate endmodule endprimitive endspecify
    endtable endtask event for force forever fork function generate genvar highz0 highz1 if ifnone
    initial inout input integer join localparam macromodule module nand negedge nmos nor
    noshowcancelled not notif0 notif1 or output parameter pmos posedge primitive pull0 pull1
    pulldown pullup pulsestyle_ondetect pulsestyle_onevent rcmos real realtime reg release repeat
    rnmos rpmos rtran rtranif0 rtranif1 scalared showcancelled signed specify specparam strong0
    strong1 supply0 supply1 table task time tran tranif0 tranif1 tri tri0 tri1 triand trior trireg
    unsigned uwire vectored wait wand weak0 weak1 while wire wor xnor xor
"""
_LATER_KEYWORDS = """
    accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof bit
    bool break byte cell chandle checker class clocking config const constraint context continue
    cover covergroup coverpoint cross design dist do endchecker endclass endclocking endconfig
    endgroup endinterface endpackage endprogram endproperty endsequence enum eventually expect
    export extends extern final first_match foreach forkjoin global iff ignore_bins illegal_bins
    implements implies import incdir include inside instance int interconnect interface intersect
    join_any join_none large let liblist library local logic longint matches medium modport nettype
    new nexttime null package packed priority program property protected pure rand randc randcase
    randsequence ref reject_on restrict return s_always s_eventually s_nexttime s_until s_until_with
    sequence shortint shortreal small soft solve static string strong struct super sync_accept_on
    sync_reject_on tagged this throughout timeprecision timeunit type typedef union unique unique0
    until until_with untyped use var virtual void wait_order weak wildcard with within wone wreal
"""
LATER_KEYWORDS = _LATER_KEYWORDS.split()
"""Those of SystemVerilog, of configurations and of some tools, which older designs use as names."""
_RESERVED = frozenset([*_KEYWORDS.split(), *LATER_KEYWORDS])


def spellable(name: str) -> str:
    return _UNSPELLABLE.sub("_", name)


def identifier(name: str) -> str:
    """A spellable name as it is written: escaped, unless it is a plain word and no keyword."""
    return name if _PLAIN.fullmatch(name) and name not in _RESERVED else f"\\{name} "
