"""Words that say nothing of a query's topic.

They are compared as stems, so a word is left out if its stem is also a content word's.
"""

STOP_WORDS = {
    "en": """
        a an the this that these those such any some
        and or but nor if then than so as also not no there
        about at by for from in into of on to with
        i me my we our you your he him his she her it its they them their
        am is are was were be been do does did has have had
        can could would should shall will must
        what which who whom whose when where why how
    """,
    "de": """
        der die das den dem des ein eine einer einem einen eines dieser diese dieses
        und oder aber als auch dass ob wenn so nicht
        an am auf aus bei beim durch für im in ins mit nach über um von vom vor zu zum zur
        ich du er sie es wir ihr sich man
        ist sind hat haben hatte wird werden wurde wurden kann können
        was wer wen wem wessen wann wo warum wie welche welcher welches welchen welchem
    """,
    "pl": """
        i a oraz lub albo ale że czy nie się to ten ta te tego tej tym
        w we z ze na do od o po przez dla przy za
        jest są był była było były być
        co kto kogo kim czego czym gdzie kiedy dlaczego ile jak
        jaki jaka jakie jakiego jakiej jakim jakich który która które którego której którym
    """,
    "zh": """
        的 了 着 是 在 有 和 与 及 或 被 把 于 为 之 吗 呢 吧 啊 这 那
        什么 哪 哪个 哪些 哪里 哪儿 谁 怎么 怎样 怎么样 如何 为什么 多少
    """,
}
