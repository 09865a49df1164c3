// The page that `draw` writes: one network, which lies in it as gzipped JSON.

const packed = fromBase64(byId("data").textContent);
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
show(await new Response(unpacked).json());
document.body.setAttribute("aria-busy", false);
