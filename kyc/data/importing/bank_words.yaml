# What banks write in English, German, French, Spanish, Italian, Dutch and Portuguese. Commas part the entries. Case,
# accents and punctuation don't count, nor do spaces in a heading.

# A statement's columns, the likeliest heading first. A field takes its column before the fields below it do.
headings:
  timestamp: >
    booking date, date booked, booked, posting date, post date, posted date, date posted, completed date, date completed,
    date completed utc, entry date, transaction date, trans date, txn date, tran date, date, date time, date and time,
    timestamp, created utc, created, created on, created at, date utc, processed date, process date, effective date,
    Buchungstag, Buchungsdatum, Buchung, Buchungsdat, gebucht am, Datum, Abschlussdatum, Transaktionsdatum, Belegdatum,
    date de comptabilisation, date comptable, date d'opération, date opération, date de l'opération, dateOp, date op,
    date d'exécution, date de transaction, date de fin, fecha contable, fecha operación, fecha de operación,
    fecha de la operación, f operación, f contable, f operativa, fecha movimiento, fecha, data contabile,
    data operazione, data registrazione, data di registrazione, data movimento, boekdatum, boekingsdatum,
    transactiedatum, uitvoeringsdatum, data de lançamento, data lançamento, data mov, data do movimento,
    data da operação, data de operação, data operação, data, value date, Wertstellung, Valutadatum, Valuta, Wert,
    date de valeur, date valeur, fecha valor, f valor, data valuta, rentedatum, data valor, settlement date
  time: time, transaction time, booking time, Uhrzeit, Zeit, heure, hora, ora, tijd
  timezone: time zone, tz, Zeitzone, fuseau horaire, zona horaria, fuso orario, tijdzone, fuso horário
  debit: >
    debit, debit amount, amount debit, debits, money out, paid out, out, withdrawal, withdrawals, withdrawal amount,
    withdrawal amt, outflow, funds out, payments, spent, dr, dr amount, Soll, Belastung, Ausgang, Ausgänge, Lastschrift,
    Betrag Soll, Auszahlung, montant débit, retrait, retraits, sortie, cargo, cargos, debe, débito, débitos, gastos,
    gasto, retiro, retiros, dare, addebiti, addebito, uscite, uscita, movimenti dare, importo dare, af, debet,
    bedrag af, afschrijving, saída, saídas
  credit: >
    credit, credit amount, amount credit, credits, money in, paid in, in, deposit, deposits, deposit amount, deposit amt,
    inflow, funds in, receipts, received, lodgements, cr, cr amount, Haben, Gutschrift, Eingang, Eingänge, Betrag Haben,
    Einzahlung, montant crédit, dépôt, dépôts, entrée, abono, abonos, haber, crédito, créditos, ingresos, ingreso,
    depósito, depósitos, avere, accrediti, accredito, entrate, entrata, movimenti avere, importo avere, bij, bedrag bij,
    bijschrijving, entrada, entradas
  amount: >
    amount, transaction amount, txn amount, amt, signed amount, booked amount, billing amount, gross, gross amount, value,
    Betrag, Umsatz, Buchungsbetrag, Brutto, montant, montant de l'opération, montant de la transaction, brut, importe,
    monto, cantidad, bruto, importo, ammontare, lordo, bedrag, transactiebedrag, valor, montante, quantia, net amount,
    net, Netto
  fee: fee, fees, fee amount, Gebühr, Gebühren, frais, comisión, tarifa, commissione, tariffa, kosten, taxa
  balance: >
    balance, running balance, running bal, ledger balance, account balance, balance after, balance after transaction,
    closing balance, Saldo, Kontostand, Saldo nach Buchung, Guthaben, solde, solde comptable, solde après opération,
    saldo contable, saldo posterior, saldo contabile, saldo na mutatie, saldo na trn, saldo na boeking, eindsaldo,
    saldo contabilístico, saldo após movimento, saldo disponible, disponible, saldo disponível, available balance
  direction: >
    debit/credit, credit/debit, debit or credit, credit or debit, credit debit indicator, debit credit indicator,
    debit credit flag, CdtDbtInd, dr/cr, cr/dr, d/c, c/d, in/out, direction, sign, Soll/Haben, Soll/Haben-Kennzeichen,
    S/H, Kennzeichen, sens, debe/haber, D/H, cargo/abono, signo, dare/avere, D/A, segno, Af Bij, Bij/Af, debet/credit,
    débito/crédito, crédito/débito, sinal, natureza
  currency: >
    currency, ccy, currency code, account currency, Währung, Waehrung, Whg, devise, monnaie, moneda, divisa, valuta,
    munt, muntsoort, moeda, posted currency, payment currency, transaction currency
  status: >
    status, state, transaction status, booking status, Buchungsstatus, Info, statut, état, estado, stato, situação
  account: >
    account number, account no, account id, account iban, own account, posted account, bank account, Auftragskonto,
    IBAN Auftragskonto, eigene Kontonummer, eigene IBAN, numéro de compte, accountNum, número de cuenta, numero conto,
    IBAN/BBAN, rekeningnummer, rekening, número da conta, account, Konto, compte, cuenta, conto, conta
  counterparty_account: >
    counterparty iban, counterparty account, counterparty account number, counter account, contra account, partner iban,
    partner account number, other party account, other account, Gegenkonto, Gegenkonto IBAN, IBAN Zahlungsbeteiligter,
    Kontonummer/IBAN, IBAN/Kontonummer, IBAN Gegenkonto, Partner Kontonummer, compte de contrepartie, compte contrepartie,
    compte partie adverse, IBAN contrepartie, contrepartie IBAN, cuenta contraparte, IBAN contraparte,
    IBAN controparte, conto controparte, tegenrekening, tegenrekening IBAN/BBAN, tegenrekening IBAN,
    tegenrekeningnummer, rekening tegenpartij, rekeningnummer tegenpartij, conta contraparte, IBAN, Kontonummer
  from_account: >
    from account, payer account, payer iban, sender account, sender iban, debtor account, debtor iban, IBAN Auftraggeber,
    IBAN ordinante, IBAN ordenante
  to_account: >
    to account, payee account, payee account number, payee iban, beneficiary account, beneficiary account number,
    beneficiary iban, recipient account, recipient iban, creditor account, creditor iban, IBAN Empfänger,
    IBAN bénéficiaire, IBAN beneficiario
  counterparty: >
    counterparty, counterparty name, partner name, partner, other party, other party name, payee/payer, payer/payee,
    name, naam tegenpartij, naam van de tegenpartij, naam/omschrijving, tegenpartij naam, tegenpartij bevat,
    naam tegenrekening, tegenpartij, naam, Beguenstigter/Zahlungspflichtiger, Begünstigter/Zahlungspflichtiger,
    Auftraggeber/Empfänger, Empfänger/Auftraggeber, Auftraggeber/Begünstigter, Begünstigter/Auftraggeber,
    Empfänger/Zahlungspflichtiger, Name Zahlungsbeteiligter, Name Gegenkonto, Gegenpartei, nom de la contrepartie,
    nom contrepartie, contrepartie, tiers, nom, supplierFound, contraparte, beneficiario/ordenante,
    ordenante/beneficiario, nombre, controparte, beneficiario/ordinante, ordinante/beneficiario, nome, favorecido,
    merchant name, merchant, Händler, commerçant, comercio, esercente, estabelecimento
  from_name: >
    from name, payer, payer name, sender, sender name, remitter, originator, debtor, debtor name, Auftraggeber,
    Auftraggebername, Zahlungspflichtiger, Zahlungspflichtige*r, donneur d'ordre, émetteur, ordenante, remitente,
    ordinante, opdrachtgever, pagador, remetente
  to_name: >
    to name, payee, payee name, beneficiary, beneficiary name, recipient, recipient name, creditor, creditor name,
    Empfänger, Empfängername, Zahlungsempfänger, Zahlungsempfänger*in, Begünstigter, bénéficiaire, beneficiario,
    begunstigde, destinatário
  counterparty_country: >
    counterparty country, partner country, merchant country, country, country code, Land, landcode, pays, país, paese
  reference: >
    payment reference, remittance information, Verwendungszweck, mededelingen, mededeling, vrije mededeling,
    communication, communications, description, transaction description, narrative, narration, transaction details,
    memo, details, particulars, détail de l'écriture, libellé complet, libellé, libellé opération,
    libellé de l'opération, concepto, descripción, descrizione, descrizione operazione, descrizione completa,
    descrizione estesa, dettagli, omschrijving, omschrijving-1, descrição, descritivo, histórico, lançamento,
    Beschreibung, Beschreibung1, Buchungsdetails, Buchungs-Details, Avisierungstext, Umsatztext, Zahlungsreferenz, reference, ref,
    Buchungstext, causale, operazione, détail, nature de l'opération, libellé simplifié, movimiento, detalle, label, title,
    título, text, notes, note, subject, Betreff, référence, referencia, transaction
  channel: >
    channel, transaction type, payment type, payment method, method, type, tran type, trans type, txn type, subcategory,
    Buchungstext, Umsatzart, Buchungsart, Transaktionstyp, Transaktionsart, Vorgang, Typ, Art, type d'opération,
    type de transaction, type opération, moyen de paiement, méthode de paiement, tipo de operación, tipo de movimiento,
    movimiento, tipo operazione, tipologia, causale, operazione, tipo, mutatiesoort, transactietype, type verrichting,
    tipo de transação, tipo de lançamento, histórico, code
  bank_reference: >
    transaction id, txn id, transaction reference, transaction number, bank reference, unique id, TransferWise ID, FITID,
    Transaktionscode, Transaktions-Nr, Transaktions-ID, numéro de transaction, identifiant de transaction,
    id de transacción, codice transazione, transactie-id, identificador

# Each pair is the words for money out, then those for money in. One column keeps to one pair.
directions:
  - - >
      d, dr, db, deb, dbit, debit, debited, debet, débito, out, outgoing, outflow, money out, withdrawal, check, sent, s,
      Soll, Ausgang, Belastung, sortie, debe, cargo, dare, uscita, addebito, af, saída
    - >
      c, cr, cred, crdt, credit, credited, crédito, k, kredit, in, incoming, inflow, money in, deposit, dslip, received, h,
      Haben, Eingang, Gutschrift, entrée, haber, abono, avere, entrata, accredito, bij, entrada
  - [d, a]  # dare, avere
  - [a, b]  # af, bij
  - [c, a]  # cargo, abono

# A phrase anywhere in a file's word for the channel. The first channel that has one wins.
channels:
  reward: cashback, cash back
  fee: >
    fee, fees, charges, service charge, Gebühr, Entgelt, Entgeltabschluss, frais, commission, comisión, commissioni, kosten, tarifa, comissão
  cash: >
    cash, atm, cashpoint, cash machine, cdm, bar, Bargeld, Bareinzahlung, Barauszahlung, Bareinlage, Barabhebung, Barbehebung,
    Bargeldbezug, Barbezug, Bargeldauszahlung, Bargeldeinzahlung, Bargeldabhebung, Geldautomat, GAA, Bancomatbezug,
    espèces, retrait dab, retrait gab, retrait au distributeur, retrait distributeur, retrait d'argent, efectivo, cajero,
    reintegro, contanti, contante, prelievo, prelevamento, contant, geldautomaat, geldmaat, geldopname, storting,
    numerário, dinheiro, saque, levantamento
  interest: interest, Zinsen, intérêts, intereses, interessi, rente, juros
  direct debit: >
    direct debit, Lastschrift, Basislastschrift, Folgelastschrift, Erstlastschrift, prélèvement, prlv, domiciliation,
    recibo, adeudo, domiciliación, addebito diretto, sdd, incasso, domiciliëring, débito direto, débito automático
  standing order: standing order, Dauerauftrag, virement permanent, ordre permanent, bonifico permanente, periodieke overboeking
  cheque: cheque, check, chq, Scheck, assegno
  card: >
    card, pos, visa, mastercard, maestro, contactless, presentment, eftpos, Kartenzahlung, Karte, Kartenumsatz, girocard,
    carte, cb, tarjeta, carta, betaalautomaat, betaalpas, pinbetaling, cartão
  ach: ach
  wire: wire, swift, chaps, fedwire, Auslandsüberweisung
  transfer: >
    transfer, faster payment, faster payments, bacs, bill payment, bank giro credit, sepa, Überweisung, Ueberweisung,
    Echtzeitüberweisung, Gutschrift, Umbuchung, Übertrag, virement, vir, transferencia, traspaso, bizum, bonifico,
    giroconto, overschrijving, overboeking, online bankieren, ideal, pix, ted
# A whole value only.
channel_codes:
  cash: cpt, csh, gm, gea, Einzahlung, retrait, versement, versamento, opname
  card: deb, vis, ba, bea
  direct debit: dd, d/d, ic, ei
  standing order: so, s/o, sto
  transfer: fpi, fpo, tfr, bgc, bp, bac, ov, gt
  interest: int
  fee: chg
# How cash is described, where a statement has no column for the channel. A shop may be called Cash or Bar.
cash_descriptions: >
  cash dep, cash deposit, cash withdrawal, cash wdl, cash wd, cash paid in, cash lodgement, cash machine, cash advance,
  atm, non-chase atm, withdrawal atm, withdrawal at, wdl atm, branch cash, counter cash, teller cash, abm withdrawal,
  Bareinzahlung, Barauszahlung, Barabhebung, Barbehebung, Bargeldauszahlung, Bargeldeinzahlung, Bargeldbezug, Barbezug,
  Geldautomat, Auszahlung Geldautomat, Auszahlung GAA, Bancomatbezug, Bezug Bancomat,
  Bargeldbehebung, Bankomat, Einzahlung Bancomat, SB-Auszahlung, SB-Einzahlung, reint cajero,
  Einzahlung auf eigenes Konto, geldopneming, retrait dab, retrait gab, ret dab,
  retrait espèces, retrait d'espèces, retrait au distributeur, versement espèces, versement d'espèces, dépôt espèces,
  dépôt d'espèces, remise espèces, ingreso efectivo, ingreso en efectivo, ingreso de efectivo, ingreso cajero,
  retirada efectivo, retirada de efectivo, retirada cajero, ret efectivo, reintegro, disposición cajero,
  disposición en cajero, disposición efectivo, disposición de efectivo, versamento contanti, versamento contante, prelievo,
  prelevamento, geldautomaat, geldopname, geldmaat, gea, storting contant, contante storting, depósito em dinheiro,
  depósito dinheiro, dep dinheiro, depósito numerário, depósito em numerário, depósito de numerário, saque, levantamento, lev atm

booked: >
  booked, book, posted, completed, complete, settled, cleared, executed, processed, success, successful, succeeded, paid,
  sent, done, ok, approved, accepted, confirmed, refunded, partially refunded, reconciled, acsc, accc, gebucht, Umsatz gebucht,
  abgeschlossen, ausgeführt, comptabilisé, comptabilisée, exécuté, exécutée, terminé, effectué, validé, accepté,
  completado, contabilizado, realizado, ejecutado, liquidado, contabilizzato, contabilizzata, eseguito, eseguita,
  completato, completata, geboekt, voltooid, uitgevoerd, geaccepteerd, concluído, concluída, efetivado, efetuado
not_booked: >
  pending, pdng, declined, rejected, rjct, failed, failure, reversed, reverted, returned, cancelled, canceled, void, voided,
  expired, denied, refused, blocked, scheduled, authorised, authorized, authorisation, authorization, hold, on hold, held,
  processing, in progress, initiated, unposted, uncleared, not booked, draft, vorgemerkt, Umsatz vorgemerkt, offen,
  ausstehend, abgelehnt, storniert, fehlgeschlagen, en attente, en cours, à venir, refusé, refusée, rejeté, rejetée, annulé,
  annulée, échoué, pendiente, rechazado, rechazada, denegado, cancelado, cancelada, anulado, anulada, revertido, retenido,
  in attesa, in sospeso, non contabilizzato, da contabilizzare, autorizzato, rifiutato, rifiutata, annullato, annullata,
  stornato, in behandeling, in afwachting, gereserveerd, geweigerd, geannuleerd, mislukt, pendente, recusado, recusada,
  agendado, estornado

never_booked: declined, rejected, failed, cancelled, canceled, voided, abgelehnt, storniert, refusé, rechazado, rifiutato

# What stands around the rows. Each is the whole of a cell, but for dates and small words.
labels:
  opening: >
    opening balance, beginning balance, starting balance, start balance, previous balance, balance brought forward,
    brought forward, balance forward, balance b/f, Anfangssaldo, Anfangsbestand, alter Kontostand, alter Saldo,
    Eröffnungssaldo, Saldovortrag, solde initial, ancien solde, solde précédent, solde de début, saldo inicial,
    saldo anterior, saldo iniziale, saldo contabile iniziale, beginsaldo, oud saldo, vorig saldo
  closing: >
    closing balance, ending balance, end balance, final balance, new balance, balance carried forward, carried forward,
    balance c/f, Endsaldo, Schlusssaldo, Endbestand, neuer Kontostand, neuer Saldo, solde final, nouveau solde,
    solde de fin, saldo final, saldo finale, saldo contabile finale, eindsaldo, nieuw saldo
  balance: >
    balance, account balance, available balance, current balance, Kontostand, Saldo, s a l d o, solde, saldo do dia,
    saldo total disponível dia, saldo actual, saldo atual, saldo disponible, saldo disponível, saldo contabile,
    saldo disponibile, saldo contabilístico
  total: >
    total, totals, subtotal, sum, net, turnover, Summe, Anzahl, Umsätze, Gesamt, Gesamtsumme, totaux, totale, totali, totaal, totais, totales,
    suma
  currency: currency, account currency, Währung, Waehrung, Kontowährung, bewertet in, devise, moneda, divisa, valuta, munt, moeda
