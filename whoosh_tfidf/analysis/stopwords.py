"""Words that say nothing of a query's topic.

They are compared as stems, so a word is left out if it or its stem is also a common content
word: May, US, quite (quit); German sich (Sicherheit) and war (Ware).
"""

STOP_WORDS = {
    "en": """
        a an the this that these those such any some all each every other another both either
        neither more most much many few same
        and or but nor if then than so as because whether while until although though since yet
        however thus therefore whereas e.g i.e etc
        also not no there here very only just too again once further already rather often
        ever else especially please
        about at by for from in into of on to with within without between through during
        upon after before above below against among via toward
        i me my we our you your he him his she her it its they them their itself themselves
        anyone anything someone something
        am is are was were be been do does did has have had don't doesn't isn't
        can cannot could would should shall will must might
        what which who whom whose when where why how
    """,
    "de": """
        der die das den dem des ein eine einer einem einen eines dieser diese dieses
        und oder aber als auch dass ob wenn so nicht
        an am auf aus bei beim durch für im in ins mit nach über um von vom vor zu zum zur
        ich du er sie es wir ihr man
        ist sind hat haben hatte wird werden wurde wurden kann können
        was wer wen wem wessen wann wo warum wie welche welcher welches welchen welchem
    """,
    "pl": """
        i a oraz lub albo że czy nie się to ten ta te tego tej tym jego jej ich go mu
        w we z ze na do od o po przez dla przy za pod nad przed podczas według
        jest są był była było były być ma miał miała został została zostało zostały można
        co kto kogo kim czego czym gdzie skąd dokąd kiedy dlaczego ile jak jako
        jaki jaka jakie jakiego jakiej jakim jakich który która które którego której którym
    """,
    "zh": """
        的 了 着 是 在 有 和 与 及 或 被 把 于 为 之 对 由 从 以 又 都 也 吗 呢 吧 啊
        这 那 其 它 他 她 个 一个
        什么 什么样 哪 哪个 哪些 哪里 哪儿 哪种 谁 怎么 怎样 怎么样 如何 为什么 何 何时
        多少 多久 几 几个
    """,
}
