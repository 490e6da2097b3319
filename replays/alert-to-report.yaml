# From the alert queue to a closed case with its report, and its recall in another conversation.
- question: What are the top three alerts?
  expect: {tools: [list_alerts]}
- question: /case open first top of the alert queue
  expect: {contains: [is open]}
- question: /investigate
  expect: {tools: [work_up, recall_memories, trace_funds], contains: [What speaks for concern, What is unknown]}
- question: Note that the branch will ask for proof of the source of funds
  expect: {tools: [create_memory]}
- question: /map
  expect: {tools: [get_case]}
- question: /case close escalate the pattern is unexplained
  expect: {contains: [closed as escalate]}
- question: /report
  expect: {contains: [.html]}
- question: What do we remember about proof of where the money came from?
  new_conversation: true
  expect: {tools: [recall_memories], contains: [Recalled]}
