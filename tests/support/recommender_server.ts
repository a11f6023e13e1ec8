/** A recommender on loopback. `answer` is given each request and its headers, and returns its slates or a whole response. */
export function recommenderServer(answer, port = 0) {
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, async (request) => {
    const slates = await answer(await request.json(), request.headers);
    return slates instanceof Response ? slates : Response.json({ slates });
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/`,
    port: server.addr.port,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}
