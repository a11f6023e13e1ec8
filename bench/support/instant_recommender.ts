// A recommender with no model: it parses each request, and answers with slices of the products that it has met.
interface Asked {
  shoppers: { agent_id: number; history: string[] }[];
  size: number;
}

let products: string[] = [];

Deno.serve({
  hostname: "127.0.0.1",
  port: 0,
  onListen: ({ port }) => console.log(`http://127.0.0.1:${port}/`),
}, async (request) => {
  const { shoppers, size }: Asked = await request.json();
  if (products.length === 0) products = [...new Set(shoppers.flatMap(({ history }) => history))];
  const starts = shoppers.map(({ agent_id }) => agent_id % Math.max(1, products.length - size));
  return Response.json({ slates: starts.map((start) => products.slice(start, start + size)) });
});
