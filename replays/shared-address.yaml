# From the rings of watchlisted customers to a stored summary, on the default synthetic bank.
- question: Get me the schema of the database
  expect: {tools: [get_schema]}
- question: Show me five watchlisted customers involved in suspicious rings
  expect:
    tools: [find_customer_rings]
    arguments: {customer_in_watchlist: true, max_number_rings: 5}
- question: For each of these customers, find their addresses and whether they are shared with other customers
  expect: {tools: [find_shared_identifiers]}
- question: Show me more details about the customer with the shared address
  expect: {tools: [get_customer_and_accounts]}
- question: >-
    Write a 300-word summary of this investigation into this customer. Store it as a memory,
    linked to every account and transaction that belongs to this customer
  expect:
    tools: [create_memory]
    arguments: {link_all_activity: true}
    result: {linked_customers: 1}
