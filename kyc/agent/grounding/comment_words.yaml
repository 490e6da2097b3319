# What a model's comment may be made of. comments.py says where each kind of word may stand.

# With which a next step begins. None of them closes, clears or approves anything.
steps: >
  ask request obtain get collect gather check review verify confirm compare screen rescreen trace follow look run rerun
  search establish find identify pull examine inspect assess reassess test escalate load consider contact interview
  widen extend map monitor refresh update reconcile corroborate validate investigate explore determine clarify
  document record open seek query exclude see start begin repeat raise refer revisit read list break set speak
  match cross weigh work sample understand learn discuss keep use make take draw decide consult watch plot try

joining: >
  a an and or to of for on in into at from by with about through behind between over up out down like than across
  alongside against before together would should can be being

# These describe nothing, so they may stand anywhere.
neutral: >
  it them him whom anyone anything else some other further also then first next help worth well there here
  show explain tell reveal indicate suggest reflect point mean stem come fit need want warrant merit deserve call
  support justify going sure certain backwards forwards back actually really simply just instead equally
  customer client holder party counterparty payer payee sender recipient beneficiary originator owner shareholder
  company business entity person people individual member subject bank branch team staff manager officer analyst teller
  account payment transaction transfer fund money amount activity flow movement pattern finding result alert case queue
  figure total volume turnover history period timing date time frequency size detail data information item entry
  month quarter year score kind type level line copy letter note session login overlap behaviour behavior
  source origin destination purpose reason rationale nature relationship link connection explanation context basis
  wealth income occupation profile onboarding file documentation evidence proof statement invoice contract engagement
  agreement receipt paperwork slip return register registry filing extract certificate chart structure ownership control
  identity identification address identifier log reference narrative description background conclusion decision view
  stated declared expected supporting underlying current corporate public independent beneficial ultimate involved
  concerned relevant named listed shown commercial economic written full fuller closer wider longer recent earlier
  previous prior later onward legal financial official internal available original sending receiving ongoing
  kyc cdd edd ubo sar mlro due diligence enhanced compliance risk rating adverse media sanction screening name advice
  step question picture side end leg chain path trail peer similar rule policy threshold incoming outgoing outreach
  inflow outflow credit debit message instruction correspondent senior reporting report shipping delivery opening
  tax accounting audit payslip mandate signatory director structuring layering consistency plausibility involving

# These may be spoken of only where the statements above the comment have them.
topics: >
  cash deposit withdrawal wire card ach ring device phone email network shared loan salary rent stake holding hit
  employer pass dormant fan trade

# These may stand in a question.
verbs: >
  is are was were has have had does do did matches match fits fit came comes come went goes go controls control owns
  own holds hold uses use knows know made makes make paid pays received receives stands moved moves operates benefits
  relates relate belongs belong appears appear explains explain supports support shows show sits reflects reflect

# Outside a question, these state something.
stating: is are was were has had does did will must

# These may describe a thing that is supposed, but not stand as a verdict.
reassuring: normal ordinary routine legitimate innocent genuine regular lawful

clearing: >
  clear cleared clean fine safe safely benign harmless unremarkable unproblematic acceptable ok okay low positive close
  closed closing dismiss dismissed release released approve approved ignore ignored disregarded discounted dropped free
  considered deemed treated regarded rest assured confidently compliant

# Denials, quantities and the words that bring in a further claim.
never: >
  no not none nothing nobody never neither nor without cannot all every only always most mostly largest biggest
  smallest highest lowest main sole solely entire entirely whole half twice again already still too single
  because since given as why which that whose when while although though but despite after now yet considering
  seeing clearly obviously certainly definitely evidently indeed fact
