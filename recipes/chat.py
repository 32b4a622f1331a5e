"""Portuguese as people type it on a phone: `vc pode me mandar hj pfv`."""

import re

import numpy as np

from assin_sts.text.normalisation import fold

# A word, and the ways in which it is shortened. This list is model-written.
_SHORTENED = """
    você:vc,ce vocês:vcs que:q porque:pq também:tb,tbm muito:mt,mto muita:mta,mt muitos:mts,mtos
    não:n,ñ,naum quando:qnd,qdo quanto:qnto,qto quantos:qtos quem:qm qualquer:qq,qlqr para:p,pra
    com:c de:d hoje:hj amanhã:amn,amnh agora:agr depois:dps,dpois aqui:aki tudo:td todo:td toda:tda
    todos:tds todas:tds nada:nd ninguém:ngm alguém:algm mesmo:msm mesma:msm comigo:cmg contigo:ctg
    está:ta estou:to,tou estava:tava estão:tao estamos:tamo estar:ta é:eh então:ent,entaum bem:bm
    obrigado:obg,brigado obrigada:obg,brigada favor:fvr desculpa:dsclp beleza:blz valeu:vlw
    mensagem:msg mensagens:msgs problema:prob,probl telefone:tel,fone celular:cel telemóvel:tlm
    internet:net aplicativo:app aplicação:app computador:pc número:num,nº quantidade:qtd,qtde
    pagamento:pgto,pagto documento:doc documentos:docs informação:info informações:infos hora:hr
    horas:hrs minutos:min,mins trabalho:trab gente:gnt verdade:vdd certeza:ctz demais:dms
    sempre:smp nunca:nnc pode:pd fazer:fzr faz:fz quero:qro quer:qr vou:vo vamos:vms como:cm,cmo
    sim:ss cadê:kd tipo:tp mais:+ semana:sem professor:prof apartamento:apto,ap endereço:end
    senhor:sr senhora:sra doutor:dr doutora:dra por:pr nós:nois dinheiro:dindin,din
"""
_WORDS = {
    word: forms.split(",") for word, forms in (entry.split(":") for entry in _SHORTENED.split())
}
_PHRASES = {
    "por favor": ["pfv", "pf", "pfvr"],
    "por que": ["pq"],
    "o que": ["oq", "o q"],
    "fim de semana": ["fds"],
    "de novo": ["dnv"],
    "para o": ["pro"],
    "para a": ["pra"],
}
# Spelling by ear.
_SOUNDS = [("qu(?=[ei])", "k"), ("ch", "x"), ("ç", "ss"), (r"(?<=[aei])r$", ""), ("ou$", "o")]
_SHORTENED_SHARE, _MISTYPED_SHARE = 0.75, 0.12


def _mistyped(word: str, random: np.random.Generator) -> str:
    place = int(random.integers(1, len(word) - 1))
    ways = [
        word[:place] + word[place + 1 :],
        word[:place] + word[place + 1] + word[place] + word[place + 2 :],
        word + word[-1] * int(random.integers(1, 4)),
        *(re.sub(sound, spelling, word) for sound, spelling in _SOUNDS if re.search(sound, word)),
    ]
    return ways[random.integers(len(ways))]


def as_chat(text: str, random: np.random.Generator) -> str:
    """In lower case, with few accents and little punctuation."""

    def typed(word: str) -> str:
        if word in _WORDS and random.random() < _SHORTENED_SHARE:
            return str(random.choice(_WORDS[word]))
        if len(word) > 4 and word.isalpha() and random.random() < _MISTYPED_SHARE:
            return _mistyped(word, random)
        return word

    text = re.sub(r"[,.;!?](?= |$)", "", text.lower())
    for phrase, forms in _PHRASES.items():
        if random.random() < _SHORTENED_SHARE:
            text = re.sub(rf"\b{phrase}\b", random.choice(forms), text)
    return fold(" ".join(map(typed, text.split())))
