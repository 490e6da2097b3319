# The fixed investigations. One is read where a sign of it matches and every other word is accounted for: by an
# argument, by `words`, which only restate what the tool does, or by `common`. Of two that fit, the higher rank runs;
# equal ranks are rivals. A query has the rank 5. A tool with no entry here goes by the words of its name.
common: >-
  anything anyone anybody someone something everything everyone customer client person people individual party entity company firm
  account subject thing one all look looking run check give bring open want search find got get go going around about up down out off
  back way part involve really actually kind sort exist whole book portfolio bank please help tell sure think seem appear case file
  result top first few example same again also other else here there now new max place then than but if so just only any some each with who
  have be do in lead come make take put try use keep let say ask possible sign evidence hit show pull list name detail more full they
  there what which where how whether why suspicious suspect suspected potential known system data graph morning indication indicator
  rest member indicative example instance engage flag consistent resemble suggest appear anywhere among amongst ever involvement participate
  concern issue problem trace whatever kind anyhow happen stuff game play spot see detect identify
find_customer_rings:
  rank: 7
  says: rings of transfers
  signs: |-
    \brings?\b|\bcircular\w*|\bcircles?\b|\bloops?\b|\blooping|\bcycl(?:es?|ic\w*|ing)\b|\bround[ -]?trip\w*|\bcarousels?|\bboomerang\w*
    |\b(?:com\w+|came|end\w* up|go\w*|went|land\w*|flow\w*|gets?|arriv\w+) back\b|\breturn\w* to\b|\bu-turn\w*|\bgo\w* round\b
  words: >-
    activity after again another arrive began behaviour belong caught chain close closed detect engage eventually
    ever feature finish flow form full fund herself himself hop identify inside its itself lap laundering leave
    leaving leg length member mixed money move moving nexus origin original originator others own participant
    participate pass passed pattern pay paying payment quick real round scheme send sender sends sent series several
    short signs sit spot start started themselves then through touch transaction transfer travel tripping
detect_patterns:
  rank: 6
  says: laundering patterns
  signs: |-
    \bstructur(?:ing|ed|ers?)\b|\bsmurf\w*|\bfan(?:ning)?[ _-]?(?:in|out)s?\b|\bfunnel\w*|\bscatter\w*|\bpass(?:ed|ing|es)?[ _-]?(?:straight )?thr\w+
    |\bflow[ -]through|\bconduit|\bmules?\b|\bdorman\w+|\breactivat\w+|\bsleep\w+|\btypolog\w+|\bpatterns?\b|\bred flags?\b|\blayering
    |\b(?:suspicious|unusual|weird|odd|strange|funny|dodgy|fishy)\b|\b(?:synthetic|fake|shared)[ _-]identit\w+|\brapid (?:movement|in)
    |\b(?:under|below|dodg\w+|avoid\w*|evad\w+|duck\w*|skirt\w*) (?:the )?(?:\w+ ){0,2}(?:threshold|limit|ctrs?)\b|\bdetectors?\b
    |\bjust (?:under|below) \$?(?:10k|10,?000)\b|\b(?:splitting|breaking up) (?:\w+ )?(?:cash|deposits)
    |\b(?:many|lots of|loads of) different (?:senders|people|payers|recipients|beneficiaries)|\bstraight (?:back )?out\b|\bmiddlem[ae]n|\bgo-betweens
  words: >-
    across active activity after aml amount became become behave behavior behaviour being beneficiary big burst
    candidate carry cash classic close cluster collection ctr ctrs day deliberately deposit depositing detect device
    different doc dodge ducking engage exhibit fast few finding flag fund happening id identity idle keep laundering
    like limit lodge lodgement lodging long lot many middleman money movement multiple onward pay paying payment
    period place quickly rapid receive repeated repeatedly reporting row run sat scan send sender series several
    shape short source space split splits splitting spot stay straight structure succession sudden suddenly sweep
    synthetic threshold time together transaction trigger unrelated used wake week within woke
list_alerts:
  rank: 7
  says: the alert queue
  signs: |-
    (?<!open the top )\balerts?\b|\balarms?\b|\bqueue\b|\bthe q\b|\bwork ?list|\btriage|\bbacklog|\briskiest|\bhighest priority|\bto-do\b|\bmost suspicious
    |\b(?:look at|review|work on|start with|pick up) first\b|\bwhat should i (?:look|work|start|review)
  words: >-
    approval assigned awaiting taken took unassigned unclaimed owned
    attention biggest case checking current hand highest hottest most my need new next order overnight pending pile
    priority rank ranked review risk score scoring should start strongest supposed today triage urgent waiting work
    worst
find_networks:
  rank: 7
  says: networks of customers
  signs: \bnetworks\b|\b(?:which|what|a|wider|mule|any) network\b|\bclusters?\b(?! of (?:cash|deposit))|\bcommunit(?:y|ies)\b|\bgangs?\b|\bsyndicates?|\bcrews?\b|\borgani[sz]ed groups?|\bgroups? (?:of )?(?:\w+ )?(?:customers|clients|people)\b|\b(?:working|operating|acting) (?:together|in concert)
  words: >-
    band belong between biggest cell clique connected crew criminal detection fall flow group hang identifier knit
    largest linked louvain member minimum mule operating organised person related shared size them together wider
    working
find_paths:
  rank: 8
  says: how the two connect
  signs: |-
    \bpaths?\b|\broutes?\b|\bnexus\b|\bconnect\w*|\blink(?:s|ed|ing)?\b|\brelat(?:ed|ionship|ion)\b|\bties?\b|\btied\b|\bjoin\w*|\bknow each other|\bseparation
  words: >-
    any anything between busy chain degree direct each even explain hub indirect indirectly node other shortest
    somehow together two way
find_shared_identifiers:
  rank: 6
  says: identifiers and who shares them
  signs: |-
    (?<!with the )(?<!hold )(?<!holds )(?<!own )(?<!owns )(?<!what )\b(?:shar(?:ed?|ing)|shares(?= \w))\b(?! (?:in|of|directly|indirectly|register|capital|by|is|was|holders?)\b)|\bin common\b|\boverlap\w*|\bsame (?:\w+ )?(?:address|device|phone|ip|e-?mail|card|employer|house|passport|number)
    |\b(?:who|anyone|anybody|someone|somebody) else\b|\b(?:another|other) (?:customers?|clients?|persons?|people)\b|\bco-?workers?|\bwhere do(?:es)? (?:each|they|these|those) .*live|\breused?\b
  words: >-
    also another attribute based between both common connected contact cross detail fingerprint gave home id
    identifier ids info information kind like linked live located log logging login logs match number onboarded
    onboarding personal pii registered reuse same share sign sit them used using whose work
list_hubs:
  rank: 6
  says: the most linked entities
  signs: \bhubs?\b|\bsupernodes?|\bmost connected|\bbest connected|\bby degree|\bcentrality|\bmost (?:connections|links|edges)|\b(?:largest|biggest) nodes
  words: >-
    biggest by connection degree heavily highest largest league link most node number of rank ranked table
get_subgraph:
  rank: 7
  says: the graph around
  signs: |-
    \bsub-?graph|\bego\b|\bneighbou?rhood|\blink chart|\b(?:spider )?diagram|\bmap(?: out)? (?:the )?(?:\w+ ){0,4}(?:around|surrounding)
    |\bnetwork around|\bvisuali[sz]e|\beverything (?:within|around)|\bdraw\b|\bgraph (?:around|surrounding)
  words: >-
    area cap centred chart deep draw edge keep keeping lay layout link little map middle network node picture sketch
    spider surround surrounding thing together within
get_neighbors:
  rank: 6
  says: direct links
  signs: |-
    \bneighbou?rs?\b|\bexpand\b|\b(?:direct|immediate|first[ -]degree) (?:links|connections)|\b(?:connected|linked|attached) (?:directly )?(?:to|with)\b
    |\bhanging off|\badjacent|\bdirectly (?:attached|linked|connected)|\bedges\b
  words: >-
    attached away connection direct directly edge hang immediate immediately level link next node
trace_funds:
  rank: 7
  says: a trace of the funds
  signs: |-
    \btrac(?:e[sd]?|ing|k)\b|\bfollow\b|\btrail\b|\b(?:down|up)stream|\bonward\b|\bwhere\b.*\b(?:go|went|gone|come|came|coming|end\w* up|originat\w+)\b
    |(?<!biggest )(?<!largest )(?<!main )(?<!top )\bsource of (?:the )?funds|\bwhat funded|\bprovenance|\b(?:fifo|lifo|pro[ -]?rata)\b
  words: >-
    after afterwards attribution basis before destination downstream end enough establish eventually exit final
    finally forward fund further hop journey land landing leaving left method money next onward origin original
    originally payment plenty proceed provenance rest sitting somewhere started stop transaction transfer travel
    ultimately until upstream using work
screen_counterparties:
  rank: 7
  says: sanctions screening of the counterparties
  signs: |-
    \b(?:re-?)?screen\w*(?=.*\b(?:counterpart|payees|payers|beneficiaries))|\b(?:counterpart\w+|payees|payers|beneficiaries)(?=.*\b(?:screen|hits?\b|ofac\b|sdn\b|sanctions lists?))
  words: against beneficiary counterparty eu hit list listed match ofac payee payer payment sanction screen sdn uk un
screen_name:
  rank: 6
  says: sanctions screening
  signs: |-
    \b(?:re-?)?screen\w*|\bsanction\w*|\bofac\b|\bsdn\b|\bdesignated\b|\bofsi\b|\bblack ?list\w*|\b(?:against|on) the lists?\b|\blist (?:hits?|exposure|match\w*)
    |\bpast the lists|\bconsolidated list|\b(?:uk|us)(?= (?:sanctions )?list)
  words: >-
    against applicant banned been before beneficiary birth black blacklist born clear control country date dob
    embargo eu exposure figuring following government hit hmt hold itself list listed match mister name national
    nationality nations new number passport past prohibited prospect release rerun through uk un united update
find_owners:
  rank: 8
  says: whether it is blocked under OFAC's 50% rule
  signs: |-
    \bblock(?:ed|ing)\b|\b(?:ofac(?:'s)? )?50 ?(?:%|percent|per cent)[ -]rule|\bofac 50\b|\b(?:without being|but not|not|aren't) (?:themselves )?(?:listed|sanctioned|designated)(?: themselves)?(?=.*\b(?:50|block))|(?:without being|but not|aren't|are not) (?:themselves )?(?:listed|sanctioned|designated)
  words: >-
    aggregate aggregation apply because caught considered deemed fall law ofac operation owner ownership property
    rule sanction sanctioned treat treated under via virtue
  arguments: {blocking_first: true}
find_blocked_companies:
  rank: 8
  says: companies blocked under OFAC's 50% rule
  signs: |-
    \bblock(?:ed|ing)\b|\b(?:ofac(?:'s)? )?50 ?(?:%|percent|per cent)[ -]rule|\bofac 50\b|\b(?:without being|but not|not|aren't) (?:themselves )?(?:listed|sanctioned|designated)(?: themselves)?(?=.*\b(?:50|block))|(?:without being|but not|aren't|are not) (?:themselves )?(?:listed|sanctioned|designated)
  words: >-
    under ofac rule caught owner ownership sanction sanctioned fall treated treat apply applying because via considered deemed property virtue operation
    corporate business without being listed themselves many indirectly directly
compare_names:
  rank: 8
  says: how alike two names are
  signs: \bcompare (?:the )?(?:names?|spellings?)|\bsame name|\bfuzzy\b|\bsimilar\w*|\balike\b|\bname match|\bmatch\W*$|\bscore the two|^compare \ufffc (?:with|and|to) \ufffc\W*$
  words: >-
    application bill close compare corporate count different invoice match one passport says score spelled spelling
    two versus vs wire would written
assess_risk:
  rank: 6
  says: a risk assessment
  signs: |-
    \brisk assessment|\bassess(?:ing)?\b|\bassessed (?:risk|score) (?:of|for)\b|\bhow risky\b|\brisk (?:factors?|score|profile)\b|\bnext (?:kyc |periodic )?review\b
  words: risk rating rate level score factor due date when customer drive behind explain breakdown aml kyc calculate compute risky
  takes: Customer
work_up:
  rank: 7
  says: a work-up
  signs: |-
    \bwork(?:ed)?[ -]?(?:\w+ )?up\b|\binvestigate\b|\bdeep[ -]dive|\bedd\b|\bdue diligence|\bdossier|\b(?:full|whole|complete) (?:picture|review|check|story)
    |\beverything (?:we|you) (?:know|have)|\ball (?:the )?checks|\bprepare the case|\bwhy (?:was|is|did) .* (?:alert|flag)\w*|\bopen the top alert
    |\bend to end|\bthe works\b|\beverything (?:about|on)\b|\b360\b|\bevery check\b|\bfull treatment|\bperiodic review|\bwkup
  words: >-
    absolutely activity alert analysis assessment build complete dive due enhanced escalated every flag owner pack
    perform periodic prepare profile properly red review risk screening taking told treatment usual
get_statement:
  rank: 7
  says: a statement
  signs: \bstatements?\b|\b(?:transaction|payment|account) history|\brunning total|\bledger of|\btimeline
  words: transaction payment chronological order time history
summarize_activity:
  rank: 6
  says: activity in and out
  signs: |-
    \bsummar\w+ (?:of )?(?:the |his |her |their |\ufffc(?:'s)? )?(?:\w+ )?(?:activity|payments|transactions|turnover|flows)
    |\b(?:activity|transaction|account) (?:summary|overview|profile)|\boverview of (?:\S+ ){0,2}activity
  words: activity payment transaction money total turnover flow channel currency counterparty by
get_customer_and_accounts:
  rank: 4
  says: the profile
  signs: |-
    \bprofile\b|\bdetails?\b|\bwho(?: i|')s\b|\btell me (?:more )?about|\bpull up|\blook ?(?:\S+ )?up\b|\bbring up|\bopen\b|\b(?:kyc|cdd|cip|customer) (?:record|file|info\w*)
    |\binformations?\b|\binfo\b|\bon file\b|\boverview|\bsnapshot|\bparticulars|\bcip\b|\bshow\b|\bwhat do we (?:know|have|hold)|\blooking at|\bpull\b|\bcheck\b
    |^\W*(?:(?:ok|okay|now|and|next|customer|client) )*\ufffc\W*$
  words: kyc cdd record basic static hold background summary rundown
  takes: Customer
search_entities:
  rank: 3
  says: a search
  signs: |-
    \bsearch\w*|\bfind\b|\blocate\b|\blook ?up\b|\blook for|\bnamed\b|\bcalled\b|\bsurname|\bby the name|\bin (?:its|the|their) name|\bbank with us
    |\bin (?:our|the) system|\b(?:a|our) (?:customer|client)\b|\bdo we (?:have|bank)
  words: >-
    address anywhere closest id like lookup match number record request similar spelling street sure
recall_memories:
  rank: 9
  says: notes and earlier findings
  signs: |-
    (?<!sticky )(?<!file )(?<!bank )(?<!counterfeit )(?<!forged )(?<!dollar )(?<!euro )(?<!pound )\bnotes?\b(?! field| (?:and|or) coins)
    |\bnoted\b|\bmemor(?:y|ies)\b|\bmemos\b|(?<!i )(?<!n't )(?<!not )\bremember\b|(?<!\ba )\brecall\b(?! (?:the |this |that )?(?:wire|payment|transfer|funds|\ufffc))|\b(?:earlier|previous|prior|past) (?:findings|investigations?|reviews?)
    |\bcolleagues? (?:have |has )?(?:said|say|wr[oi]te|written|concluded?)|\bwr(?:ite|ote|itten) (?:\w+ )?(?:down|up about)|\bcomments?\b(?! field)|\bwhat did we know
    |\b(?:looked at|reviewed|investigated) .*before\b|\bleft a message
get_case:
  rank: 6
  says: the case
  signs: (?<!prepare )\b(?:the|this|her|his|current|my|our|open) case\b|(?<!prepare the )\bcase (?:map|status|on|so far)|\bcase_\w+|\bcurrent investigation
  words: >-
    closed collected current done dossier far gathered history investigation map opened progress stand state status
    step taken touched
get_schema:
  rank: 7
  says: the schema
  signs: |-
    \bschema|\bdata model|\b(?:node )?labels\b|\brelationship types|\bgraph structured|\b(?:properties|fields|attributes|columns)\b|\bkinds? of (?:data|nodes|things)
    |\berd\b|\bdata dictionary
  words: >-
    available database describe even exact field fit hold label model name node property relationship sort store
    stored structure structured together transaction type
generate_cypher:
  rank: 9
  says: Cypher written by a model
  signs: \b(?:write|generate|give me|draft) (?:me )?(?:an? |the |some )?cypher
search_documents:
  rank: 9
  says: passages in the documents
  signs: |-
    \b(?:adverse media|negative (?:news|media|press)|bad press|in the (?:news|press|papers|media)|any (?:news|press|media)|media (?:coverage|reports?|hits?))\b
    |\b(?:news (?:stor\w+|articles?|reports?|about|on)|press (?:coverage|reports?)|advisories|passages?)\b
    |\b(?:in|from|does|do|search|any) (?:the |that |this |our |her |his |their )?(?:newspapers?|articles?|paperwork|correspondence)\b
    |\b(?:what|which|does|do|did|any|an?|find|show|list) (?:\S+ ){0,4}(?<!identity )(?<!id )(?:doc(?:ument)?s?|advisory|files?|letters?|e-?mails?|pdfs?|contracts?|invoices?|extract|notice)\b (?:\w+ ){0,2}
    (?:say|says|said|mention\w*|names? \ufffc|discuss\w*|talks?|states?|describ\w+|refers?|explain\w*)\b
    |\b(?:search|check|look (?:in|through)|according to|in|from) (?:the |our |her |his |their |any |all |imported |uploaded )+(?:documents|docs|pdfs)\b
    |\bwhat (?:does|do|did) (?:the|his|her|their|that|this) (?:\w+ ){0,2}(?:news|closing statement|report|agreement|deed|will|story|bill|judgment) say\b
    |\b[\w-]+\.(?:pdf|docx|eml|msg|html?|txt|md)\b|\bhave an? (?:receipt|bill of sale)\W*$|\bproof of (?:source|funds|income)
    |\bhow did (?:\ufffc|he|she|they) explain\b
    |\bsearch (?:documents|docs)\b|(?<!identity )(?<!id )(?<!same )\b(?:documents|docs) (?:do we (?:have|hold) )?(?:about|on|regarding|concerning)\b
weigh_alert:
  rank: 8
  says: an innocent explanation, and a proposed outcome
  signs: |-
    \b(?:innocent|benign|legitimate|plausible) (?:explanation|reason)s?\b|\bweigh(?: up)?\b|\b(?:propos|suggest|recommend)\w* (?:an? |the )?(?:outcome|disposition)
    |\b(?:outcome|disposition) (?:would|do) you (?:propose|suggest|recommend)
  words: alert activity behind payment explain explanation outcome you would could
