# What words mean: the tokens, then the phrases that yield them. The longest phrase wins.
# In a phrase, a|b is either word and a? may be left out. A plural counts as its singular.
# The bank's own channels, currencies, fields, values and reference words join these.

# Asking
compare count: by how many
count: >-
  how many, the? total|overall? number|count|no|nr|num|tally|quantity of, total|overall number|count, count, number,
  headcount, head count, "#", "# of", count up, total #, volume count
count payment:any: how busy|active
count payment:times: how often, how frequently
sum:asked: >-
  how much, what amount|sum|value, how big|large|high, how much is|was|does it|that come|comes|add|adds up? to, add|tot|sum up,
  added|adding|summed|summing|totted up
sum: >-
  total, totals, totalled|totaled|totalling|totaling, sum, summed, aggregate, aggregated, cumulative, cumulatively, gross, tot, ttl,
  grand total, gross up, roll up, rolled up, tally up, tally, sum total, come|comes|came|amount|amounts|amounted to, add|adds up to, in aggregate, all in, all told
sum:loosely: in total, in all, altogether, all together, overall, combined, together, between them, in sum, collectively, jointly
sum payment:any: turnover, throughput, gross flow
average: average, mean, averaged, averaging, on|in average, arithmetic mean, typical
median: median
net: net, net flow|movement|position|change|cashflow|inflow, net cash flow, netted
minus: minus, less, net of
percent: how many|much percent|%, how many per cent, what|which part, percent, percentage, per cent, "%", pct, proportion, fraction, what share, share of, which share, the share, portion, ratio
distinct: distinct, different, unique, separate
which: which, what, whose, which|what one|ones
list: >-
  list, list out, summarise, summarize, show, display, name, names, identify, find, find out, fetch, pull, pull up|out, bring up, look up, lookup, enumerate,
  give, provide, tell, rundown, run down, listing, detail, details, print, export, dump, locate, itemise|itemize, extract
any: any, some, is|are|was|were there, there is|are|was|were, exist, exists, do we bank|serve
where: where, whereabouts
when: when, what|which date|time, on what|which day|date
compare: >-
  compare, compared, comparing, comparison, compared to|with, difference, differ, diff, gap, delta, variance, change, changed,
  increase, increased, decrease, decreased, rise, rose, fall off, drop, dropped, grow, grew, growth, respectively, side by side, swing,
  go|went|gone up|down, up or down, exceed, exceeded, how far apart, far apart, outnumber, outnumbered, outweigh, outweighed, outstrip, by how much, stack up
compare:more: more, higher, bigger, larger, greater, busier, more active, fewer, lower, smaller, heavier
compare:more basis:count: more often|frequently
versus: vs, versus, v, against, than, then
each: each, per, every, apiece
breakdown: slice, bucket, slice by, cut by, segment, segmented, spread, mix, profile by, break down, breakdown, broken down|out, break it|that|this|them|those down|out, break out, split, grouped, group, distribution, bucketed, by each
order: in? descending|ranked order, largest|biggest|highest first, rank, ranked, ranking, sort, sorted, order|ordered by, league table, in order, descending
basis:count: by count|number|frequency|headcount, by the? number|count|no of, count wise, in number|count, in terms of count|number
basis:count payment:any: by transaction|payment count
basis:sum: by value|amount|size|total|sum|volume|worth|money, by the? total|overall|gross|dollar value|amount|volume, in value, value wise, in terms of value|amount|money

# Ends of an order
extreme:most: most, highest, greatest, peak, heaviest, top, leading, main, principal, major, primary, key, best, chief
extreme:largest: largest, biggest, max, maximum, highest value|amount, most big|large|valuable|expensive, fattest, chunkiest
extreme:least: least, lowest, bottom
extreme:smallest: smallest, min, minimum, lowest value|amount, most small, tiniest, cheapest
extreme:most basis:count: busiest, most often|frequently|frequent|active|used|common|popular|regular|busy, used the? most, commonest
extreme:least basis:count: fewest, quietest, least often|frequently|frequent|active|used|common
extreme:latest: latest, last, most recent|recently, recent, newest, final, most new
extreme:earliest: earliest, first, very first, initial
extreme:oldest: oldest, eldest, most old|elderly, longest standing|open|held|running, open the? longest, the longest
extreme:youngest: youngest, most young
single: single, one single, a single, in one go, in a single go|hit|visit, at once, one off, at a|one time, in one|a hit|shot|lump, individually, in one, for one, one shot

# Things
payment:any: transaction, activity, activities, movement, entry, item, operation, posting, traffic, dealing, flow, ledger line, line item, business done
payment:paid: payment, charge, remittance, ticket
payment:times: time, times, occasion, instance
payment:paid verb:transfer: transfer
money: money, monies, moneys, fund, amount, value, volume, worth, size, figure, amt, val, sums, dollar amount|value, face value
payment:any way:in: >-
  credit, inflow, receipt, incomings, inbounds, deposit, lodgement|lodgment, cr, ins, takings, pay in|ins transaction, in flow, intake,
  credit turnover|side|entry
payment:any way:out: purchase, debit, outflow, outgoings, outbounds, dr, outs, disbursement, payout, pay outs, outlay, out flow, expense, expenditure, debit turnover|side|entry
payment:any way:out channel:cash: withdrawal, cash out|outs, cashout, atm withdrawal
way:in: incoming, inbound, inward, inwards, income, in coming
way:out: out the door, out of the door, outgoing, outbound, outward, outwards, out, spending, outwardly, out going
way:own: between his|her|their|its? own accounts, to his|her|their|its? own account, own account transfer|move, self transfer
way:both: >-
  in both|either|any direction|way, both|either|any direction|way, each way, in and|or|plus|+|/ out combined|together,
  in +|plus|or|/ out, back and forth, both sides, either side, to or|and from, from or|and to, each other, one another
reverse: opposite|other|reverse direction|way, the other way round|around, vice versa, in reverse, the reverse, the opposite, reversed
party:customer: >-
  customer, client, member, membership, account holder, accountholder, clientele, customer|client base, relationship, customer record, cif
party:anyone: >-
  user, anyone, anybody, someone, somebody, everyone, everybody, party, entity, people, folk, any one, guy, subject
party:who: who, whom, whoever, to who
kind:person party:customer: person, individual, natural|private|physical person, private individual, persons, human, retail customer|client
kind:person: personal, retail, private
kind:company party:customer: >-
  company, corporate, corporation, business, firm, legal entity|person, organisation|organization, corp, co, enterprise
kind:company: commercial
role:payer: payer, payor, sender, remitter, originator, source, source of fund|funding|money|income, funder, funding source, ordering party, debtor, spender
role:payee: payee, beneficiary, recipient, receiver, bene, benef, destination, creditor, earner
role:payee channel:cash: depositor
role:payer channel:cash: withdrawer
role:other: counterparty, counter party, cp, cparty, other side|end|party, trading|business partner, counterpart
role:holder: holder
account: account, bank account, acc, account number|id|no
outside: >-
  external, externally, outside, outside of? the|our|this bank, at|in|with|from|to other|another bank, third party, off us, other bank,
  elsewhere, non customer, not held with|at|by us, not at|in|with our|the|this bank
inside: internal, internally, in house, on us, inside|within the|our bank
identifier: identifier, contact detail|info|information, pii, credential, contact data
identifier:phone: phone, telephone, tel, cell, cellphone, phone|telephone|contact|cell|tel number|no
identifier:email: email, e mail, mail, email|mail address|addresses, e mail address
identifier:address: address, home|postal|street|registered|residential|mailing|physical address, registered office, premises, residence
identifier:device: device, device id|fingerprint, handset, laptop, fingerprint
identifier:ip: ip, ip address
identifier:document: passport, id document, identity document, passport|document number|no
reference: >-
  written on them|it, free text, note field, comment field, payment details|text|message|note, reference, ref, narrative, description, memo, memo|reference|ref|description line|field|text, remittance info|information, narration,
  payment reference|description|purpose, purpose, referenced, described as, labelled|labeled as?, tagged as?, referencing, descriptor
mentions: mention, mentioning, mentioned, contain, containing, say, saying, word, keyword, text, quoting, citing, reading, reads, term

# What is known of a customer
flag:is_pep: pep, politically exposed, politically exposed person|people|individual, politician, pep flag|flagged|status|marker|list|register
flag:on_watchlist: >-
  watchlist, watchlisted, watch list|listed, watchlist|wl flag|flagged|status|marker|hit|name, under watch, internal watchlist, watched
flag:sanctioned: sdn flagged|listed, sanctioned, sanction, under sanction, sanction|sanctions flag|flagged|marker|status|target, sanction|sanctions list, subject to sanction, designated
screening: sanction|sanctions hit|match|check|screening|screen  # for screen_name alone
field:birth_date: date of birth, dob, birth date, birthdate, birthday
field:age: age, how old, aged, years|year old|of age, years old, yo
field:country: country, jurisdiction, nationality, country of residence|incorporation|registration, domicile, nation
field:id: id, ids, customer|client|cif number|id|no|ref|reference|code, transaction id|number
field:opened_on: opening|open date, date opened|of opening
born: born, birth year, year of birth
opened: date|dates|dating from, date|dates|dating back to, opened, open, opening, set up, onboarded, created, new
resident: >-
  based, resident, residing, reside, resides, live, lives, living, located, domiciled, registered, incorporated, national, citizen,
  headquartered, sit, sits, sitting, stay, stays, staying

# Time as something to group by
dimension:month: month, calendar month
dimension:quarter: quarter
dimension:year: year, calendar year
dimension:week: week
dimension:date: day, date, calendar day
dimension:weekday: day of the? week
dimension:channel: channel, rail, method, payment method|type|rail|channel, transaction type, mode
dimension:currency: currency
each dimension:month: monthly, month by|on month, month wise
each dimension:quarter: quarterly, quarter by|on quarter
each dimension:year: yearly, annually, year by|on year
each dimension:week: weekly, week by|on week
each dimension:date: daily, day by day
weekday:Saturday,Sunday: weekend, week end
weekday:Monday,Tuesday,Wednesday,Thursday,Friday: weekday
weekday:Monday: monday
weekday:Tuesday: tuesday
weekday:Wednesday: wednesday
weekday:Thursday: thursday
weekday:Friday: friday
weekday:Saturday: saturday
weekday:Sunday: sunday
round: round, round number|sum|amount|figure|value, round dollar

# Channels, by their family. Those that the bank lacks are declined.
channel:cash: cash, banknote, physical|hard cash, cash based, over the counter
channel:wire: wire, swift, chaps, fedwire, telegraphic
channel:wire payment:paid: wire|swift transfer
channel:ach: ach, bacs
channel:card: card, debit|credit|bank card, pos, plastic
channel:cheque: cheque, checks, by|via check
channel:sepa: sepa, sepa credit
channel:crypto: crypto, cryptocurrency
converted: >-
  usd|dollar equivalent|equiv|terms, in? us dollar equivalent, converted to|into usd|dollars, convert|converting to|into usd|dollars,
  equivalent in usd|dollars, in usd|dollar equivalent|equiv|terms, usd eq, converted
denominated: denominated, denomination
any_currency: in? any|all|every currency, across all? currency, regardless of currency, whatever the currency, any|all|every channel|rail|method,  across all? channel|rail

# Words for references. Each counts only where the bank's references have it.
topic:salary: wage, payroll, paycheck, pay check|cheque, salaries
topic:rent: rental
topic:groceries: grocery
topic:tuition: school fee

# Doing
verb:out: >-
  send, sends, sending, sent, sended, pay, pays, paying, paid, payed, remit, remits, remitted, remitting, transferred, transfered,
  transferring, gave, given, funded, funds to, funding, disbursed, forwarded, pushed, originated, initiated, write, writes, wrote, written, issued, settled
verb:out way:out: >-
  go|goes|went|gone out of? the door, spend, spends, spent, debited, left, leave, leaves, leaving, exited, shelled|paid|pay|pays|sent|send|sends|paying|sending out,
  go|goes|going|went|gone|flow|flowed|flowing|moved|move|pushed|push out, charged
verb:out channel:wire: wired, wiring
verb:out channel:card: put on his|her|their|the card, swiped
verb:out way:out channel:cash: >-
  withdraw, withdraws, withdrew, withdrawn, withdrawing, withdrawed, take|takes|took|taken|taking|drew|draw|drawn|pulled|cashed out
verb:in: >-
  receive, receives, received, receiving, get, gets, got, gotten, getting, earn, earns, earned, collected, collect, collects,
  get|gets|got|getting paid, take|takes|took|taken|taking|brought|bring|brings|pull|pulled|pulls|rake|raked in, accepted
verb:in way:in: >-
  credited, come|comes|came|coming|flow|flowed|flowing|flows|went|go|goes|gone in, arrive, arrives, arrived, land, lands, landed, entered,
  enter, enters, entering, hit
verb:in payment:any: on the receiving end of?
verb:out payment:any: on the paying|sending end of?
verb:in way:in lead:to: come|comes|came|coming into
verb:deposit: deposited, depositing, lodge, lodged, lodges, lodging, banked, put|puts|putting in
verb:any: >-
  deal, deals, dealt, transact, transacts, transacted, transacting, trade, traded, trades, do|did|done|does|doing business, exchanged,
  interact, interacted, exposure, exposed to, touch, touched, active, involved, involving, involve, involves
verb:weak: >-
  make, makes, made, making, go, goes, went, gone, going, move, moves, moved, moving, come, comes, came, coming, flowed, flowing, passed,
  pass, put, take, takes, took, taken, process, processed, handle, handled, booked, posted, ran, run, carried out, carry out, conducted,
  conduct, performed, executed, happened, happen, happening, occurring, going on, occurred, occur, took|take|taken place, cleared, fell, fall, falls, changed hands, routed
use: >-
  come|comes|trace|traces|resolve|resolves|map|maps|tie|ties back to, gave us, given us, provided us, use, uses, used, using, log|logs|logged|logging|sign|signs|signed|signing in|on, login|logins, logon, linked, tied, attached, associated,
  connected, connect, connects, connecting, accessed, accessing, seen on
share: share, shares, shared, sharing, same, common, in common, overlap, duplicate, duplicated, reused, identical
other: rest, the rest of, remaining, other, another, else, besides, others
own: end|ends up with|owning|holding, part|partly|partially|co|jointly|wholly|fully own|owns|owned, own, owns, owned, owning, belong, belongs, belonging, owner of record
have: saw, sees, have, has, had, having, hold, holds, held, holding, maintain, maintains, keep, keeps, possess, carry, carries, ve, have|has got
be: down|due|attributable to, is, are, was, were, be, been, being, am, re, count|counts as, make|makes|made up, account|accounts|accounted for, represent, represents
do: do, does, did, done, doing

# Ownership
owners: proprietor, owner, shareholder, share holder, stockholder, stakeholder, parent, parent company, cap table, share register, shareholder register, investor
ubo: >-
  ultimately benefit|benefits, pierce the corporate? veil, real person|people behind, ubo, beneficial|ultimate|real|true owner|ownership, ultimate beneficial owner|ownership, psc, behind, beneficially, bo,
  ownership|shareholding structure|chain|tree, person with significant control
stake: piece, stake, shareholding, equity, interest, ownership, holdings, shares in|of, ownership stake|interest|share, equity stake|interest, participation
subsidiary: underneath, beneath, downstream of, downstream company|entity|holdings, subsidiary, sub, daughter company, subsidiary company
direct: direct, directly, immediate, first level|tier|layer, on paper, one level up|down, legal
indirect: >-
  indirect, indirectly, effective, effectively, ultimately, ultimate, look|looking|looked through, lookthrough, multiplied through|out|down?, multiplied|multiplying through|along|down the chain|layer,
  through all? the? layer|chain|structure|level, all the? layer|level, at any level|depth, all the way down|up, down|up the chain,
  via|through other? company|intermediaries, through the? holding company|structure, directly or not, in the chain
control: majority, majority owned, control, controls, controlled, controlling, controller

# Joining
not: not, neither, nor, aint
not:non: non
not:except: >-
  except, except for, excluding, exclude, excluded, other than, apart|aside from, ignoring, ignore, leaving|leave out|aside, not counting|including,
  but not, bar, barring, omit, omitting, strip|stripping out, ex, disregarding, disregard, without counting, outside of, with the exception of
absent: blank, empty, no, never, without, zero, nil, lack, lacks, lacking, missing, none, not a single, not even one, not once, not any, nothing, w o
and: and, plus, "+", "&", as well as, along with, both, in|at the? same time, "/"
and:but: but, yet, though, while
or: or, either, and / or
lead:from: from, out of, off, drawn on, originating from|in, sourced from
lead:to: to, into, onto, towards, toward, "->", in to, in favour|favor of, destined for, bound for
lead:by: going|measured|judged|judging by, based on, in terms of, by, via, through, thru, by way|means of
lead:with: with
lead:of: of, for, on, at, across, under, regarding, concerning, about, upon, within, over, during, throughout, per our
lead:between: between
lead:among: among, amongst, out of all|our|the
in: in, inside
as: as
only: only, just, solely, exclusively, purely, alone, restrict, restricted, limit, limited, narrow, narrow down, filter, filtered, strictly
bank: >-
  we, our, ours, us, the|our|this|whole|entire bank, bank, bankwide, bank|firm|portfolio|book|institution|system wide, bank|banks|banked|banking here, bank|banks|banked|banking with us, we banking, credit union, building society, firm wide, the business, the house, portfolio, book, on the|our books, institution,
  across the board, with us, here
opener: >-
  what|how about, now, same, same thing|again|question|query|one|but, do the same, the same, ditto, likewise, again, instead, repeat, redo, rerun,
  make it|that, i meant|mean, actually, rather, this time, change|switch it|that? to, try, also, too, as well, correction
same_period: in|for|over|during? the? same period|month|quarter|year|window|time|timeframe|dates, that period|month|quarter|year
pronoun:one: he, she, him, it, this|that customer|client|member|person|guy|individual|lady|man|woman|company|firm|entity|subject|one, the same customer|client
pronoun:his: his, her, its, hers
pronoun:they: they, them, their, theirs, these|those customer|client|member|people|company|individual|firm|party, those two|three
pronoun:those: these, those, that lot, that list, the list, the above
pronoun:account: this|that account, these|those account
pronoun:payment: this|that payment|transaction|transfer|wire|deposit
that: that, this
one: one, ones

# What no field answers. These win over shorter phrases that would else be misread.
missing:a forecast: will, forecast, predict, prediction, projected, projection, expected to, going to, likely, next month|quarter|year|week
missing:balances by day: balance, overdraft, overdrawn
missing:the bank's own income: fee|interest|commission income|revenue, interest rate, revenue, profit, we earn|earned|charge|charged|make
missing:payment statuses: held|flagged for review
missing:logins: log|logged in to online|internet|mobile, last login|logon, last log|logged in, login history|attempt|time
missing:credit data: credit score|rating|limit|history|report|check|file|line|risk|bureau
missing:whether a payment failed: declined, rejected, bounced, failed, returned, reversal, chargeback, pending, disputed
missing:closed accounts: closed, close, closure
missing:occupations: for a living
missing:why: why, how come
missing:declared income: declared|stated|expected|annual income|turnover|salary|activity, source of wealth, net worth
missing:where a payment was made: branch, teller, merchant, mcc, location

nothing: >-
  a, an, the, all, please, pls, plz, kindly, thanks, thank you, thx, ta, cheers, many thanks, thanks a lot, in advance, hi, hello, hey, morning,
  good morning|afternoon|day|evening, dear, sir, colleague, team, sorry, oops, ok, okay, so, right, well, um, uh, er, erm, hm, hmm, yeah, great, good, quick, quickly,
  quick one|question|check|q, question, i, me, my, you, your, u, can, could, would, should, may, might, shall, must, d, ll, m, s, like, need, needs, needed, want, wants,
  wanted, require, required, to know|see|confirm|check|get|find, know, let me know|have|see, see, seen, see if, check, confirm, verify, establish, determine, ascertain,
  calculate, compute, work out, figure out, state, advise, report, inform, help, wonder, wondering, curious, out of curiosity|interest, if, whether, if so|any|yes, or not,
  possible, if possible, is it possible, able to, grateful, appreciate, mind, ever, at all, at any point|time|stage, so far, to date, thus far, until|till now, all time,
  lifetime, historically, in history, currently, current, presently, at present, at the moment, right now, still, already, exactly, exact, precisely, roughly, approximately, approx,
  really, very, even, simply, basically, whatsoever, whole, entire, full, complete, entirety, on file|record, in the|our|this? file|record|system|data|dataset|database|db|extract|ledger,
  on the|our system|file, recorded, listed, logged, stored, known, available, flagged as?, marked as?, classed|classified|categorised|categorized|identified as, showing, shown, appear, appears, appearing,
  there, mr, mrs, ms, miss, madame, madam, monsieur, dr, herr, frau, senor, señor, mister, called, named, the name of, by the name of, in the name of, by name, with the? name, sort|kind|type of, stuff, counting, including, inclusive, included, include,
  the whole|entire|full period, the period, period, the? course of, the month|year|quarter of, calendar, dated, valued, actual, asap, for me|us, get me, i get, at the bank, own accounts included,
  ourselves, bother, look at, looking for, after all, full stop, question mark, comma, existing, such, whichever, category, status, record, data, info, information, it's, lot, in question,
  the channel, per transaction|payment, result, answer, breakdown please, side, leg, received date, regardless, basis, total period, how, go ahead and, respective,
  everything, anything, something, thing, think, guess, believe, suppose, oh, ah, aha, fine, cool, nice, perfect, lovely, brilliant, grand, alright, anyway, anyhow, obviously, honestly,
  mate, folks, guys, yes, yep, sure, got it, understood, noted, interesting, thank, much appreciated, appreciated, would be great|grateful|helpful, be so kind as to?, oblige, trouble you for,
  bottom line, big picture, ballpark, headline, high level, one number|figure, a number, the number please, the individual ones, individual transactions line by line, line by line,
  wholly or partly|partially, in whole or in? part, fully or partly|partially, same cut, cut, view, check for me, sanity check, double check, eyeball, grab, dig out|up, run me, run off, walk me through, talk me through,
  have to, need to, trying to, try to, supposed to, asked to, like to, want to, wish to, let us|me, lets, remind me, confirm that, furnish, supply, produce, obtain, retrieve, extract for me, indicate, specify, quantify, clarify,
  match, matches, matching, correspond, corresponds, corresponding, relevant, respect of, in respect|terms|regard of|to, with regard|respect|reference to, relating|related|pertaining to, according to the|our data|records|system|file,
  as far as we|you know|can tell, as things stand, as of now|today, at this point|time|moment, nowadays, presently, today's, up to now, since inception|onboarding, ever since, over time, on the whole, in general, generally,
  under review, in scope, review|audit|reporting|relevant|lookback period|window, the window, lookback, first of all, finally, lastly, next, next one|up, one more thing?, another question, by the way, btw, fyi, urgent, urgently,
  plain, straight, flat, raw, nominal, face, physically, successfully, bear, bears, bearing, said customer, aforementioned, particular, specific, specifically, given, following, certain, various, actual figure,
  exactly how, bit, little, maybe, perhaps, probably, definitely, just checking|curious|wondering, no worries, be good, love, if there is|are any, if applicable, where applicable, as applicable,
  schedule, population, the population, themselves, itself, himself, herself, walked|walk|came in and, listing of, inventory, roster, register of, table, tabulate, summary of?, figures for,
  both of them, threshold, is there a|any way to, any way to, how do|can|would i see|get|find|check, where do|can i see|find, was|been told to, told to, i was|am asked to, i have to, is it, wrong person|customer|client|one|name|guy|company|account|month|quarter|year, at least once,
  walk it down|up, ctr size|sized|level, new here, i am new, still learning, silly question, dumb question, kind regards, regards, best regards, much obliged, ta very much, appreciate it, thanks so|very much, system, file, database, 1 total|figure, in one figure|number

# Light words, which can't narrow a search. Unlike the above, they give way to the bank's reference words.
light: >-
  as client|customer, intensity, once you|we, analysis, link analysis, away, up, down, along, way, part, many, much, end, ends, ended, ending up, purely, mainly, seem, seems, seemed, look, looks, looked, looking,
  mean, meant, means, turn, turned, turns, let, hope, hoping, understand, learn, learnt, learned, read, examine, attach, outline, break,
  present, describe, explain, review, reviewing, inspect, assess, investigate, chase, dig, pick, gather, compile, collate,
  prepare, build, assemble, draw up, put together, write down, jot, spell out, lay out, set out, point out, call out, flag up, highlight, surface,
  isolate, search, query, scan, screen for, sweep, select, return, output, read out, shout, ping, send me, share with me, pass me, hand me, drop me,
  remind, ask, asking, asked, enquire, inquire, request, requested, interested, keen, after that, unsure, clear, clearly, indeed, certainly, surely,
  apparently, essentially, effectively speaking, literally, totally, fully, completely, entirely, absolutely, properly, correctly, accurately, briefly,
  shortly, promptly, immediately, soon, first off, firstly, secondly, additionally, further, furthermore, moreover, however, therefore, thus, hence,
  otherwise known, meanwhile, besides that, again please, anyways, alas, ideally, hopefully, unfortunately, frankly, quite, pretty, fairly, somewhat,
  somehow, somewhere, anywhere, everywhere, wherever, whenever, whatever, whichever way, either way round, somebody's, kinda, sorta, gonna, wanna, lemme,
  pal, buddy, friend, boss, chief of, folks there, sweet, awesome, excellent, super, wonderful, helpful, useful, handy, easy, simple, basic, short, brief,
  silly, stupid, dumb, daft, obvious, proper, correct, accurate, true, real, final figure, precise, rough, approximate, estimated, overall picture, picture,
  sense, idea, feel, read on, handle on, steer, snapshot of, overview of, summary, rundown of, readout, stat, stats, statistic, metric, kpi, headline number,
  point, matter, issue, case, fact, instance of, piece of, lot of, bunch, batch, set, set of, series of, range, collection, universe, base, pool, cohort,
  segment of, slice of, level, extent, scale, magnitude, quantum, footprint, position, picture of, state of, situation, history, track record, log,
  evidence of, sign of, signs of, trace of, indication of, record of, hint of, example of, proof of, wrong, my bad, my mistake, typo, scratch that,
  never mind, forget that, hang on, hold on, wait, high, deep, clean, end to end, start to finish, soup to nuts, top to bottom, across the piece, tout court,
  i mean, you know, sort of, kind of, as such, per se, in fact, in particular, in practice, in reality, of course, for sure, for now, for starters,
  to start with, to begin with, to be clear|sure|safe|precise, for the record, off the top, if you please, be so good, will you, will do, that will do
